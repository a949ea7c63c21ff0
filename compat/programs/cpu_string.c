#include "cpu_string.h"

#include <stdlib.h>
#include <string.h>

#include "machine/expression.h"
#include "machine/ordering.h"
#include "machine/scanner.h"

struct cpu_string_reader {
    const struct cw_machine *machine;
    struct arena *arena;
    bool silent;
    struct cpu_choice *choice;
    struct scanner scanner; /* of one term */
};

static bool ignores_cpuset(void)
{
    return secure_getenv("LIKWID_IGNORE_CPUSET");
}

static bool is_restricted(const struct cw_machine *machine)
{
    return !ignores_cpuset() && idset_count(&machine->allowed) < machine->cpu_count;
}

unsigned cpu_string_needs(void)
{
    return MACHINE_CACHES | (ignores_cpuset() ? MACHINE_WHOLE_CPUSET : 0);
}

int cpu_string_domain(const struct cw_machine *machine, struct arena *arena,
                      const struct domain *domain, bool cores_first, struct cpu_list *cpus)
{
    struct cpu_list compact = ignores_cpuset() ? domain->online : domain->allowed;
    if (domain->letter == 'M' && is_restricted(machine)) {
        struct idset ascending = {0};
        TRY(idset_add_list(arena, &ascending, &compact));
        TRY(idset_to_list(arena, &ascending, &compact));
    }
    *cpus = cores_first ? (struct cpu_list){0} : compact;
    /* By the hardware's thread number, even where a core's first thread is not allowed. */
    for (unsigned thread = 0; cpus->count < compact.count; thread++)
        for (size_t i = 0; i < compact.count; i++)
            if (machine_cpu(machine, compact.cpus[i])->thread == thread)
                TRY(cpu_list_append(arena, cpus, compact.cpus[i]));
    return 0;
}

static int warn(struct cpu_string_reader *reader, const char *text)
{
    struct cpu_choice *choice = reader->choice;
    const char **slot = ARENA_APPEND(reader->arena, choice->warnings, choice->warning_count);
    return slot && text && (*slot = arena_strdup(reader->arena, text)) ? 0 : error_no_memory();
}

static int add_cpu(struct cpu_string_reader *reader, unsigned cpu)
{
    if (reader->choice->cpus.count == EXPRESSION_RESULT_LIMIT)
        return error_set(E2BIG, "an expression may give at most %d CPUs", EXPRESSION_RESULT_LIMIT);
    return cpu_list_append(reader->arena, &reader->choice->cpus, cpu);
}

static int add_cpus(struct cpu_string_reader *reader, const struct cpu_list *cpus)
{
    for (size_t i = 0; i < cpus->count; i++)
        TRY(add_cpu(reader, cpus->cpus[i]));
    return 0;
}

static int read_numbers(struct cpu_string_reader *reader, struct cpu_list *numbers)
{
    struct scanner *scanner = &reader->scanner;
    do {
        struct token first, last;
        TRY(scan_number(scanner, "a number", &first));
        last = first;
        if (scan_accept(scanner, "-"))
            TRY(scan_number(scanner, "the end of the range", &last));
        unsigned steps = (unsigned)abs((int)last.value - (int)first.value);
        if (numbers->count + steps >= EXPRESSION_RESULT_LIMIT)
            return scan_error(scanner, scan_since(scanner, first), "the list is too long");
        for (unsigned i = 0; i <= steps; i++)
            TRY(cpu_list_append(reader->arena, numbers,
                                first.value < last.value ? first.value + i : first.value - i));
    } while (scan_accept(scanner, ","));
    return 0;
}

static int usable_cpus(struct cpu_string_reader *reader, const struct domain *domain,
                       bool cores_first, struct cpu_list *cpus)
{
    TRY(cpu_string_domain(reader->machine, reader->arena, domain, cores_first, cpus));
    return cpus->count ? 0 : error_set(EINVAL, "no CPU of domain %s is allowed", domain->name);
}

static int read_indices(struct cpu_string_reader *reader, const struct domain *domain)
{
    struct cpu_list indices = {0}, cpus;
    TRY(read_numbers(reader, &indices));
    TRY(usable_cpus(reader, domain, true, &cpus));
    if (indices.count > cpus.count && !reader->silent)
        return error_set(ERANGE, "%zu CPUs are asked of domain %s, which has %zu", indices.count,
                         domain->name, cpus.count);
    for (size_t i = 0; i < indices.count; i++)
        TRY(add_cpu(reader, cpus.cpus[indices.cpus[i] % cpus.count]));
    return 0;
}

static int read_plain_list(struct cpu_string_reader *reader)
{
    if (is_restricted(reader->machine)) {
        reader->choice->is_logical = true;
        return read_indices(reader, machine_domain(reader->machine, 'N', 0));
    }
    struct cpu_list numbers = {0}, unknown = {0};
    TRY(read_numbers(reader, &numbers));
    for (size_t i = 0; i < numbers.count; i++)
        TRY(machine_cpu(reader->machine, numbers.cpus[i])
                ? add_cpu(reader, numbers.cpus[i])
                : cpu_list_append(reader->arena, &unknown, numbers.cpus[i]));
    if (!unknown.count)
        return 0;
    const char *list = cpu_list_text(reader->arena, &unknown);
    return warn(reader, list ? arena_printf(reader->arena, "CPU %s not in domain N", list) : NULL);
}

/* One domain, or with a letter alone all of that kind. */
static int read_domains(struct cpu_string_reader *reader, struct domain_span *domains, bool *is_one)
{
    struct scanner *scanner = &reader->scanner;
    struct token letter = scan_peek(scanner);
    if (letter.length != 1 || !strchr("NSDCM", *letter.start))
        return scan_error(scanner, letter, "expected a domain: N, S, D, C or M");
    scan_take(scanner, letter);
    *domains = machine_domains(reader->machine, *letter.start);
    *is_one = *letter.start == 'N';
    struct token number = scan_peek(scanner);
    if (*is_one || !token_is_number(number))
        return 0;
    scan_take(scanner, number);
    if (number.value >= domains->count)
        return scan_error(scanner, scan_since(scanner, letter),
                          "there is no such domain; likwid-pin -p lists them");
    *domains = (struct domain_span){domains->first + number.value, 1};
    *is_one = true;
    return 0;
}

/* An optional ":number". */
static int read_field(struct scanner *scanner, const char *what, size_t *value)
{
    struct token number;
    if (!scan_accept(scanner, ":"))
        return 0;
    TRY(scan_number(scanner, what, &number));
    *value = number.value;
    return 1;
}

static int read_strided(struct cpu_string_reader *reader, const struct domain *domain)
{
    struct scanner *scanner = &reader->scanner;
    struct cpu_list cpus, node;
    TRY(usable_cpus(reader, domain, false, &cpus));
    TRY(usable_cpus(reader, machine_domain(reader->machine, 'N', 0), false, &node));
    size_t count = node.count, chunk = 1, stride = 1, offset = 0;
    TRY(read_field(scanner, "a number of CPUs", &count));
    int has_chunk = read_field(scanner, "a chunk size", &chunk);
    TRY(has_chunk);
    if (has_chunk && (!chunk || read_field(scanner, "a stride", &stride) <= 0))
        return scan_error(scanner, scan_peek(scanner), "expected a chunk above 0 and its stride");
    TRY(read_field(scanner, "an offset", &offset));
    for (size_t i = 0, start = 0; i < count && i < reader->machine->cpu_count; i++) {
        if (i && i % chunk == 0)
            start = start + stride < cpus.count ? start + stride : 0;
        TRY(add_cpu(reader, cpus.cpus[(start + i % chunk + offset) % cpus.count]));
    }
    return 0;
}

static int read_dealt(struct cpu_string_reader *reader, struct domain_span domains,
                      enum dealing dealing)
{
    size_t count = reader->machine->cpu_count;
    TRY(read_field(&reader->scanner, "a number of CPUs", &count));
    struct domain *copies = ARENA_NEW(reader->arena, struct domain, domains.count);
    if (!copies)
        return error_no_memory();
    for (size_t i = 0; i < domains.count; i++) {
        const struct domain *domain = &domains.first[i];
        TRY(cpu_string_domain(reader->machine, reader->arena, domain, false, &copies[i].allowed));
        TRY(cpu_string_domain(reader->machine, reader->arena, domain, true,
                              &copies[i].cores_first));
    }
    struct cpu_list dealt;
    TRY(order_dealt(reader->machine, reader->arena, (struct domain_span){copies, domains.count},
                    dealing, count, &dealt));
    return add_cpus(reader, &dealt);
}

static int read_term(struct cpu_string_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (token_is_number(scan_peek(scanner)))
        return read_plain_list(reader);
    bool is_strided = scan_accept(scanner, "E");
    if ((is_strided || scan_accept(scanner, "L")) && !scan_accept(scanner, ":"))
        return scan_error(scanner, scan_peek(scanner), "expected a colon");
    struct domain_span domains;
    bool is_one;
    TRY(read_domains(reader, &domains, &is_one));
    bool has_more = !is_strided && scan_accept(scanner, ":");
    for (enum dealing dealing = 0; has_more && dealing < LENGTH(dealing_names); dealing++)
        if (scan_accept(scanner, dealing_names[dealing]))
            return read_dealt(reader, domains, dealing);
    if (!is_one)
        return scan_error(scanner, scan_peek(scanner),
                          "expected a domain's number, or scatter, balanced or cbalanced");
    if (is_strided || has_more)
        return (is_strided ? read_strided : read_indices)(reader, domains.first);
    struct cpu_list cpus;
    TRY(usable_cpus(reader, domains.first, false, &cpus));
    return add_cpus(reader, &cpus);
}

int cpu_string_resolve(const struct cw_machine *machine, struct arena *arena, const char *text,
                       bool silent, struct cpu_choice *choice)
{
    *choice = (struct cpu_choice){0};
    struct cpu_string_reader reader = {machine, arena, silent, .choice = choice};
    char *rest = arena_strdup(arena, text);
    if (!rest)
        return error_no_memory();
    for (const char *term; (term = strsep(&rest, "@"));) {
        size_t before = choice->cpus.count;
        reader.scanner = (struct scanner){term, term};
        int result = read_term(&reader);
        struct token next = scan_peek(&reader.scanner);
        if (result >= 0 && next.length)
            result = scan_error(&reader.scanner, next, "expected @ or the end");
        if (result == -ENOMEM || result == -E2BIG)
            return result;
        if (result < 0) {
            choice->cpus.count = before;
            TRY(warn(&reader, cw_last_error()));
        }
    }
    return choice->cpus.count ? 0 : error_set(EINVAL, "the expression gives no CPU");
}

int domain_list_parse(const struct cw_machine *machine, struct arena *arena, char letter,
                      const char *text, struct idset *numbers)
{
    size_t count = machine_domain_count(machine, letter);
    for (unsigned i = 0; !text && i < count; i++)
        TRY(idset_add(arena, numbers, i));
    if (text && (idset_add_text(arena, numbers, text) < 0 || !idset_count(numbers)))
        return error_set(EINVAL, "'%.200s' is not a list of numbers such as 0,2-3", text);
    int beyond = idset_next(numbers, (int)count - 1);
    return beyond < 0 ? 0
                      : error_set(EINVAL, "there is no %s %d; the last is %zu", domain_noun(letter),
                                  beyond, count - 1);
}
