/*
 * expression = term { "@" term }
 * term       = list | domain [ ":" [ list | "cores" ] ] | "L:" [ domain ":" ] list
 *            | "E:" domain [ ":" n [ ":" chunk ":" stride [ ":" offset ] ] ]
 *            | ( letter | domain ) ":" ( "scatter" | "balanced" | "cbalanced" ) [ ":" n ]
 * list       = item { "," item }
 * item       = number [ "-" number [ ":" step ] ]
 */
#include "machine/expression.h"

#include <stdint.h>
#include <string.h>

#include "machine/ordering.h"
#include "machine/scanner.h"
#include "support/suggest.h"

struct resolver {
    struct scanner in;
    const struct cw_machine *machine;
    struct arena scratch; /* lasts for one term */
    struct arena *arena;
    struct cpu_list result;
};

/* One domain, or all of a letter that came without a number. */
struct named_domains {
    struct domain_span domains;
    struct token place;
    bool numbered;
};

/* The token as a capital letter, or 0. */
static char letter_of(struct token token)
{
    return (char)(token_is_word(token) && token.length == 1 ? *token.start & ~('a' - 'A') : 0);
}

static int shown_length(struct token token)
{
    return token.length < 24 ? (int)token.length : 24;
}

/* For a message: cut short at a comma if it is long. */
static const char *set_text(struct resolver *resolver, const struct idset *set)
{
    enum { LONGEST = 120 };
    char *text = idset_text(&resolver->scratch, set);
    if (text && strlen(text) > LONGEST)
        memcpy(memrchr(text, ',', LONGEST - 4), ",...", sizeof ",...");
    return text && *text ? text : "none";
}

static int emit(struct resolver *resolver, unsigned cpu, struct token place)
{
    if (resolver->result.count == EXPRESSION_RESULT_LIMIT)
        return scan_error(&resolver->in, place,
                          "the expression gives more than the limit of %d CPUs",
                          EXPRESSION_RESULT_LIMIT);
    return cpu_list_append(resolver->arena, &resolver->result, cpu);
}

static int emit_all(struct resolver *resolver, const struct cpu_list *list, struct token place)
{
    for (size_t i = 0; i < list->count; i++)
        TRY(emit(resolver, list->cpus[i], place));
    return 0;
}

static int refuse_cpu(struct resolver *resolver, unsigned cpu, struct token place)
{
    const struct cw_machine *machine = resolver->machine;
    const char *allowed = set_text(resolver, &machine->allowed);
    if (idset_has(&machine->online, cpu))
        return scan_error(&resolver->in, place,
                          "CPU %u is not allowed by the cpuset or affinity mask; allowed CPUs: %s "
                          "(N:0 is the first of them)",
                          cpu, allowed);
    if (cpu >= ID_LIMIT)
        return scan_error(&resolver->in, place, "no CPU has so high a number; allowed CPUs: %s",
                          allowed);
    return scan_error(&resolver->in, place, "CPU %u %s; allowed CPUs: %s", cpu,
                      machine_why_no_cpu(machine, cpu), allowed);
}

static int refuse_index(struct resolver *resolver, const struct domain *domain, struct token place)
{
    size_t count = domain->allowed.count;
    if (count == 1)
        return scan_error(&resolver->in, place, "%s has 1 allowed CPU, so its only index is 0",
                          domain->name);
    return scan_error(&resolver->in, place, "%s has %zu allowed CPUs, so its indexes are 0-%zu",
                      domain->name, count, count - 1);
}

/* A list's number is an index into the domain, or without one an OS number. */
static int emit_number(struct resolver *resolver, const struct domain *domain, unsigned number,
                       struct token place)
{
    if (!domain)
        return idset_has(&resolver->machine->allowed, number) ? emit(resolver, number, place)
                                                              : refuse_cpu(resolver, number, place);
    return number < domain->cores_first.count
               ? emit(resolver, domain->cores_first.cpus[number], place)
               : refuse_index(resolver, domain, place);
}

static int scan_positive(struct scanner *in, const char *what, struct token *number)
{
    TRY(scan_number(in, what, number));
    return number->value ? 0 : scan_error(in, *number, "expected %s of at least 1", what);
}

static int resolve_item(struct resolver *resolver, const struct domain *domain)
{
    struct scanner *in = &resolver->in;
    struct token first, last, step = {.value = 1};
    TRY(scan_number(in, domain ? "an index or a range, such as 0-3" : "a CPU number", &first));
    last = first;
    if (scan_accept(in, "-")) {
        TRY(scan_number(in, "the end of the range", &last));
        if (scan_accept(in, ":"))
            TRY(scan_positive(in, "a step", &step));
    }
    bool rising = first.value <= last.value;
    unsigned width = rising ? last.value - first.value : first.value - last.value;
    for (unsigned offset = 0; offset <= width; offset += step.value)
        TRY(emit_number(resolver, domain, rising ? first.value + offset : first.value - offset,
                        scan_since(in, first)));
    return 0;
}

static int resolve_list(struct resolver *resolver, const struct domain *domain)
{
    struct scanner *in = &resolver->in;
    TRY(resolve_item(resolver, domain));
    while (scan_accept(in, ",")) {
        if (letter_of(scan_peek(in)))
            return scan_error(in, scan_peek(in), "domains are joined with @, as in S0:0@S1:0");
        TRY(resolve_item(resolver, domain));
    }
    return 0;
}

static int refuse_domain_number(struct resolver *resolver, char letter, struct token place)
{
    size_t count = machine_domain_count(resolver->machine, letter);
    if (count == 1)
        return scan_error(&resolver->in, place, "there is no %.*s; the only %s is %c%s",
                          shown_length(place), place.start, domain_noun(letter), letter,
                          letter == 'N' ? "" : "0");
    return scan_error(&resolver->in, place, "there is no %.*s; this machine has %c0 to %c%zu",
                      shown_length(place), place.start, letter, letter, count - 1);
}

static int scan_selection(struct resolver *resolver, struct named_domains *selection)
{
    struct scanner *in = &resolver->in;
    struct token word = scan_peek(in);
    char letter = letter_of(word);
    if (!letter || !strchr(DOMAIN_LETTERS, letter))
        return scan_error(in, word,
                          "expected CPU numbers such as 0-3, or a domain: N, or S, D, C, M, K or G "
                          "with its number, as in S0:0-3");
    scan_take(in, word);
    struct token number = scan_peek(in);
    bool has_number = token_is_number(number) && number.start == in->at;
    if (has_number)
        scan_take(in, number);
    *selection = (struct named_domains){machine_domains(resolver->machine, letter),
                                        scan_since(in, word), has_number || letter == 'N'};
    if (!selection->domains.count)
        return scan_error(in, selection->place,
                          "no %s is known on this machine; 'pin -p' lists its domains",
                          domain_noun(letter));
    if (!has_number)
        return 0;
    if (letter == 'N' || number.value >= selection->domains.count)
        return refuse_domain_number(resolver, letter, selection->place);
    selection->domains = (struct domain_span){&selection->domains.first[number.value], 1};
    return 0;
}

/* Fails unless the selection is a single domain with a CPU to give. */
static int require_one_domain(struct resolver *resolver, const struct named_domains *selection)
{
    const struct domain *domain = selection->domains.first;
    if (!selection->numbered)
        return scan_error(&resolver->in, selection->place,
                          "%c needs a number, as in %c0, or a policy, as in %c:scatter",
                          domain->letter, domain->letter, domain->letter);
    if (!domain->online.count)
        return scan_error(&resolver->in, selection->place, "%s has no CPUs%s", domain->name,
                          domain->letter == 'M' ? "; it is only memory, which --mem can name"
                                                : " online");
    if (!domain->allowed.count)
        return scan_error(
            &resolver->in, selection->place,
            "no CPU of %s is allowed by the cpuset or affinity mask; allowed CPUs: %s",
            domain->name, set_text(resolver, &resolver->machine->allowed));
    return 0;
}

static int scan_dealing(struct scanner *in, enum dealing *dealing)
{
    struct token word = scan_peek(in);
    char typed[32] = "";
    memcpy(typed, word.start, (size_t)shown_length(word));
    struct suggestion suggestion = {.typed = typed};
    for (*dealing = 0; *dealing < LENGTH(dealing_names); ++*dealing) {
        if (scan_accept(in, dealing_names[*dealing]))
            return 0;
        suggestion_offer(&suggestion, dealing_names[*dealing]);
    }
    suggestion_offer(&suggestion, "cores");
    if (*suggestion.best)
        return scan_error(in, word, "there is no policy %s; did you mean %s?", typed,
                          suggestion.best);
    return scan_error(in, word,
                      "expected indexes such as 0-3, or cores, scatter, balanced or cbalanced");
}

static int resolve_dealing(struct resolver *resolver, const struct named_domains *selection)
{
    struct scanner *in = &resolver->in;
    enum dealing dealing;
    struct token count = {0};
    TRY(scan_dealing(in, &dealing));
    if (scan_accept(in, ":"))
        TRY(scan_positive(in, "a number of CPUs", &count));
    if (selection->numbered)
        TRY(require_one_domain(resolver, selection));
    struct cpu_list dealt;
    TRY(order_dealt(resolver->machine, &resolver->scratch, selection->domains, dealing,
                    count.value ? count.value : SIZE_MAX, &dealt));
    if (!dealt.count || dealt.count < count.value)
        return scan_error(in, count.value ? count : selection->place,
                          "too few CPUs: %.*s has %zu allowed", shown_length(selection->place),
                          selection->place.start, dealt.count);
    return emit_all(resolver, &dealt, scan_since(in, selection->place));
}

static bool at_end_of_term(const struct scanner *in)
{
    return !*scan_peek(in).start || *scan_peek(in).start == '@';
}

/* The cores-first order begins with the first allowed thread of each core. */
static int resolve_cores(struct resolver *resolver, const struct named_domains *selection)
{
    struct scanner *in = &resolver->in;
    const struct domain *domain = selection->domains.first;
    if (!selection->numbered)
        return scan_error(in, selection->place,
                          "%c needs a number, as in %c0:cores; N:cores is the whole node",
                          domain->letter, domain->letter);
    TRY(require_one_domain(resolver, selection));
    if (*scan_peek(in).start == ':')
        return scan_error(in, scan_peek(in),
                          "cores takes no number; %s:0-3 is one thread on each of four cores",
                          domain->name);
    struct cpu_list firsts = {domain->cores_first.cpus,
                              machine_cores_in(resolver->machine, &domain->allowed)};
    return emit_all(resolver, &firsts, scan_since(in, selection->place));
}

static int resolve_domain(struct resolver *resolver)
{
    struct scanner *in = &resolver->in;
    struct named_domains selection;
    TRY(scan_selection(resolver, &selection));
    bool more = scan_accept(in, ":") && !at_end_of_term(in);
    if (more && scan_accept(in, "cores"))
        return resolve_cores(resolver, &selection);
    if (more && token_is_word(scan_peek(in)))
        return resolve_dealing(resolver, &selection);
    TRY(require_one_domain(resolver, &selection));
    const struct domain *domain = selection.domains.first;
    return more ? resolve_list(resolver, domain)
                : emit_all(resolver, &domain->allowed, selection.place);
}

static int resolve_logical(struct resolver *resolver)
{
    if (token_is_word(scan_peek(&resolver->in)))
        return resolve_domain(resolver);
    struct named_domains node = {machine_domains(resolver->machine, 'N'), scan_peek(&resolver->in),
                                 true};
    TRY(require_one_domain(resolver, &node));
    return resolve_list(resolver, node.domains.first);
}

struct chunks {
    struct token count, chunk, stride, offset;
};

static int scan_chunks(struct scanner *in, struct chunks *chunks)
{
    if (!scan_accept(in, ":"))
        return 0;
    TRY(scan_positive(in, "a number of CPUs", &chunks->count));
    if (!scan_accept(in, ":"))
        return 0;
    TRY(scan_positive(in, "a chunk size", &chunks->chunk));
    if (!scan_accept(in, ":"))
        return scan_error(in, scan_peek(in), "a chunk size needs a stride, as in E:N:4:1:2");
    TRY(scan_positive(in, "a stride", &chunks->stride));
    return scan_accept(in, ":") ? scan_number(in, "an offset", &chunks->offset) : 0;
}

static int resolve_chunks(struct resolver *resolver)
{
    struct scanner *in = &resolver->in;
    struct named_domains selection;
    if (!token_is_word(scan_peek(in)))
        return scan_error(in, scan_peek(in), "expected a domain, as in E:N:4 or E:S0:4");
    TRY(scan_selection(resolver, &selection));
    TRY(require_one_domain(resolver, &selection));
    const struct domain *domain = selection.domains.first;
    struct chunks chunks = {
        .count.value = (unsigned)domain->allowed.count, .chunk.value = 1, .stride.value = 1};
    TRY(scan_chunks(in, &chunks));
    struct token place = scan_since(in, selection.place);
    for (size_t i = 0; i < chunks.count.value; i++) {
        size_t position = chunks.offset.value + i / chunks.chunk.value * chunks.stride.value +
                          i % chunks.chunk.value;
        if (position >= domain->allowed.count)
            return scan_error(in, place,
                              "this runs past the end of %s, where %zu of the CPUs asked "
                              "for fit (it has %zu allowed)",
                              domain->name, i, domain->allowed.count);
        TRY(emit(resolver, domain->allowed.cpus[position], place));
    }
    return 0;
}

static int resolve_term(struct resolver *resolver)
{
    struct scanner *in = &resolver->in;
    struct token first = scan_peek(in);
    char letter = letter_of(first);
    if (token_is_number(first))
        return resolve_list(resolver, NULL);
    if (letter != 'E' && letter != 'L')
        return resolve_domain(resolver);
    scan_take(in, first);
    if (!scan_accept(in, ":"))
        return scan_error(in, scan_peek(in), "expected a colon, as in %s",
                          letter == 'E' ? "E:N:4" : "L:0-3");
    return letter == 'E' ? resolve_chunks(resolver) : resolve_logical(resolver);
}

int expression_resolve(const struct cw_machine *machine, struct arena *arena,
                       const char *expression, struct cpu_list *list)
{
    if (strnlen(expression, EXPRESSION_LENGTH_LIMIT + 1) > EXPRESSION_LENGTH_LIMIT)
        return error_set(E2BIG,
                         "the CPU expression is longer than the limit of %d bytes; use ranges",
                         EXPRESSION_LENGTH_LIMIT);
    struct resolver resolver = {.in = {expression, expression}, .machine = machine, .arena = arena};
    if (!scan_peek(&resolver.in).length)
        return error_set(EINVAL, "the CPU expression is empty; give one such as 0-3 or S0:0-3");
    do {
        int result = resolve_term(&resolver);
        arena_release(&resolver.scratch);
        TRY(result);
    } while (scan_accept(&resolver.in, "@"));
    if (scan_peek(&resolver.in).length)
        return scan_error(
            &resolver.in, scan_peek(&resolver.in),
            "this does not belong here; expressions look like 0,2-4 or S0:0-3@S1:0-3");
    *list = resolver.result;
    return 0;
}

unsigned expression_needs(const char *expression)
{
    unsigned flags = 0;
    struct scanner in = {expression, expression};
    for (struct token token; (token = scan_peek(&in)).length; scan_take(&in, token)) {
        flags |= letter_of(token) == 'C' ? MACHINE_CACHES : 0;
        flags |= letter_of(token) == 'K' ? MACHINE_KINDS : 0;
        flags |= letter_of(token) == 'G' ? MACHINE_DEVICES : 0;
    }
    return flags;
}

bool expression_may_name(const char *expression, char letter, unsigned number)
{
    struct scanner in = {expression, expression};
    for (struct token token; (token = scan_peek(&in)).length;) {
        scan_take(&in, token);
        struct token next = scan_peek(&in);
        /* L: stands for N if no domain follows. */
        if (letter == 'N' && letter_of(token) == 'L')
            return true;
        if (letter_of(token) == letter && (!token_is_number(next) || next.value == number))
            return true;
    }
    return false;
}

bool expression_is_plain(const char *expression)
{
    return !expression[strspn(expression, "0123456789,-:@ ")];
}
