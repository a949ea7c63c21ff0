#include "support/idset.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/error.h"

enum { WORD_BITS = sizeof(unsigned long) * CHAR_BIT };

static int reserve(struct arena *arena, struct idset *set, size_t word_count)
{
    if (set->words && word_count <= set->word_count)
        return 0;
    if (word_count < 2 * set->word_count)
        word_count = 2 * set->word_count;
    unsigned long *words = ARENA_NEW(arena, unsigned long, word_count);
    if (!words)
        return error_no_memory();
    if (set->words)
        memcpy(words, set->words, set->word_count * sizeof *words);
    *set = (struct idset){words, word_count};
    return 0;
}

int idset_add(struct arena *arena, struct idset *set, unsigned id)
{
    if (id >= ID_LIMIT)
        return error_set(ERANGE, "%u is above the highest supported id, %d", id, ID_LIMIT - 1);
    TRY(reserve(arena, set, id / WORD_BITS + 1));
    set->words[id / WORD_BITS] |= 1UL << id % WORD_BITS;
    return 0;
}

int idset_add_list(struct arena *arena, struct idset *set, const struct cpu_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        TRY(idset_add(arena, set, list->cpus[i]));
    return 0;
}

static bool scan_id(const char **cursor, unsigned *id)
{
    if (**cursor < '0' || **cursor > '9')
        return false;
    char *end;
    unsigned long value = strtoul(*cursor, &end, 10);
    *cursor = end;
    *id = (unsigned)value;
    return value < ID_LIMIT;
}

bool idset_scan_range(const char **cursor, unsigned *first, unsigned *last)
{
    if (!scan_id(cursor, first))
        return false;
    *last = *first;
    if (**cursor != '-')
        return true;
    ++*cursor;
    return scan_id(cursor, last) && *last >= *first;
}

/* A word at a time, since a short text can name the widest range many times. */
static int add_range(struct arena *arena, struct idset *set, unsigned first, unsigned last)
{
    TRY(idset_add(arena, set, last));
    for (unsigned id = first; id < last;) {
        bool is_whole = id % WORD_BITS == 0 && last - id >= WORD_BITS;
        set->words[id / WORD_BITS] |= is_whole ? ~0UL : 1UL << id % WORD_BITS;
        id += is_whole ? WORD_BITS : 1;
    }
    return 0;
}

int idset_add_text(struct arena *arena, struct idset *set, const char *text)
{
    for (const char *cursor = text; *cursor && *cursor != '\n';) {
        unsigned first, last;
        if ((cursor != text && *cursor++ != ',') || !idset_scan_range(&cursor, &first, &last))
            return error_set(EINVAL, "'%.80s' is not a list such as 0-3,8", text);
        TRY(add_range(arena, set, first, last));
    }
    return 0;
}

int idset_add_affinity(struct arena *arena, struct idset *set, int task)
{
    /* The kernel refuses a mask shorter than its own, and does not say how long that is. */
    unsigned long mask[ID_LIMIT / WORD_BITS];
    size_t word_count = 1024 / WORD_BITS;
    while (sched_getaffinity(task, word_count * sizeof *mask, (cpu_set_t *)mask) < 0) {
        if (errno != EINVAL || word_count == LENGTH(mask))
            return error_from_errno("cannot read the affinity mask");
        word_count *= 2;
    }
    TRY(reserve(arena, set, word_count));
    for (size_t i = 0; i < word_count; i++)
        set->words[i] |= mask[i];
    return 0;
}

int idset_set_affinity(const struct idset *set, int task)
{
    return sched_setaffinity(task, set->word_count * sizeof *set->words, (cpu_set_t *)set->words);
}

bool idset_has(const struct idset *set, unsigned id)
{
    return id / WORD_BITS < set->word_count && set->words[id / WORD_BITS] >> id % WORD_BITS & 1;
}

size_t idset_count(const struct idset *set)
{
    size_t count = 0;
    for (size_t i = 0; i < set->word_count; i++)
        count += (size_t)__builtin_popcountl(set->words[i]);
    return count;
}

bool idset_intersects(const struct idset *a, const struct idset *b)
{
    for (size_t i = 0; i < a->word_count && i < b->word_count; i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

int idset_next(const struct idset *set, int after)
{
    size_t from = (size_t)after + 1;
    unsigned long wanted = ~0UL << from % WORD_BITS;
    for (size_t i = from / WORD_BITS; i < set->word_count; i++, wanted = ~0UL)
        if (set->words[i] & wanted)
            return (int)(i * WORD_BITS) + __builtin_ctzl(set->words[i] & wanted);
    return -1;
}

int idset_to_list(struct arena *arena, const struct idset *set, struct cpu_list *list)
{
    *list = (struct cpu_list){.cpus = ARENA_NEW(arena, unsigned, idset_count(set))};
    if (!list->cpus)
        return error_no_memory();
    IDSET_FOR_EACH (id, set)
        list->cpus[list->count++] = (unsigned)id;
    return 0;
}

int cpu_list_append(struct arena *arena, struct cpu_list *list, unsigned cpu)
{
    return ARENA_PUSH(arena, list->cpus, list->count, cpu);
}

size_t cpu_list_position(const struct cpu_list *list, unsigned cpu)
{
    size_t position = 0;
    while (position < list->count && list->cpus[position] != cpu)
        position++;
    return position;
}

char *cpu_list_join(struct arena *arena, const struct cpu_list *list, const char *separator)
{
    char *text = arena_alloc(arena, list->count + 1, strlen(separator) + sizeof "4294967295");
    char *end = text;
    for (size_t i = 0; text && i < list->count; i++)
        end += sprintf(end, "%s%u", i ? separator : "", list->cpus[i]);
    return text;
}

char *cpu_list_text(struct arena *arena, const struct cpu_list *list)
{
    size_t size = list->count * sizeof "4294967295" + 1, used = 0;
    char *text = arena_alloc(arena, size, 1);
    for (size_t first = 0, last = 0; text && first < list->count; first = ++last) {
        while (last + 1 < list->count && list->cpus[last + 1] == list->cpus[last] + 1)
            last++;
        used += (size_t)snprintf(text + used, size - used, first ? ",%u" : "%u", list->cpus[first]);
        if (last > first)
            used += (size_t)snprintf(text + used, size - used, "-%u", list->cpus[last]);
    }
    return text;
}

/* How many ids from `first` on lie at even steps, if they are enough to be written as a range. */
static size_t run_length(const struct cpu_list *ids, size_t first)
{
    const unsigned *id = &ids->cpus[first];
    size_t length = 1, left = ids->count - first;
    while (length < left && id[length] - id[length - 1] == id[1] - id[0])
        length++;
    return length >= 4 || (length > 1 && id[1] - id[0] == 1) ? length : 1;
}

char *idset_stepped_text(struct arena *arena, const struct idset *set)
{
    struct cpu_list ids;
    if (idset_to_list(arena, set, &ids) < 0)
        return NULL;
    char *text = arena_alloc(arena, ids.count + 1, sizeof "65535"), *end = text;
    for (size_t first = 0, length; text && first < ids.count; first += length) {
        const unsigned *id = &ids.cpus[first];
        length = run_length(&ids, first);
        end += sprintf(end, first ? ",%u" : "%u", id[0]);
        if (length > 1)
            end += sprintf(end, "-%u", id[length - 1]);
        if (length > 1 && id[1] - id[0] > 1)
            end += sprintf(end, ":%u", id[1] - id[0]);
    }
    return text;
}

char *idset_text(struct arena *arena, const struct idset *set)
{
    struct cpu_list list;
    return idset_to_list(arena, set, &list) < 0 ? NULL : cpu_list_text(arena, &list);
}

int cpu_list_distinct(struct arena *arena, const struct cpu_list *list, struct cpu_list *distinct)
{
    struct idset seen = {0};
    struct cpu_list kept = {ARENA_NEW(arena, unsigned, list->count), 0};
    if (!kept.cpus)
        return error_no_memory();
    for (size_t i = 0; i < list->count; i++) {
        if (!idset_has(&seen, list->cpus[i]))
            kept.cpus[kept.count++] = list->cpus[i];
        TRY(idset_add(arena, &seen, list->cpus[i]));
    }
    *distinct = kept;
    return 0;
}
