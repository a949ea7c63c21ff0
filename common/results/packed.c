/*
 * Everything is a number of 7 bits a byte, and what many ranks have alike is the address of one
 * shared copy. A time or a count that mostly equals another is stored as their exclusive or.
 *
 *   section: size of the rest, head, times, number of rows, rows
 *   row:     kind, scope, CPU, times, calls, a cgroup's path and job, and for each event:
 *            status, value, details
 */
#include "results/packed.h"

#include "results/evaluate.h"
#include "support/error.h"

enum { LONGEST_NUMBER = 10, NUMBERS_A_SECTION = 7, NUMBERS_A_ROW = 8, NUMBERS_A_COUNT = 8 };
/* Flags beside a count's status. */
enum { STATUS_BITS = 0x1F, HAS_TIME = 0x20, HAS_DETAILS = 0x40 };

/* The section with one row of kind `whole` for all that are not shared. Every total stays. */
static int section_fold(struct arena *arena, const struct run *run, const struct section *section,
                        struct section *folded)
{
    size_t event_count = run->groups[section->group].event_count, own_count = 0;
    struct count_sum *sums = ARENA_NEW(arena, struct count_sum, event_count);
    struct row *rows = ARENA_NEW(arena, struct row, section->row_count + 1);
    struct count *counts = ARENA_NEW(arena, struct count, event_count);
    if (!sums || !rows || !counts)
        return error_no_memory();
    rows[0] = (struct row){SCOPE_WHOLE,
                           "total",
                           .cpu = -1,
                           .seconds = section->seconds,
                           .calls = section_calls(section),
                           .counts = counts};
    size_t row_count = 1;
    for (const struct row *row = section->rows; row && row < section->rows + section->row_count;
         row++) {
        if (row_is_shared(row))
            rows[row_count++] = *row;
        else
            own_count++;
        for (size_t i = 0; !row_is_shared(row) && !row->is_detail && i < event_count; i++)
            count_sum_add(&sums[i], &row->counts[i]);
    }
    *folded = *section;
    for (size_t i = 0; i < event_count; i++) {
        counts[i] = count_sum_result(&sums[i]);
        /* A row cannot hold this sum. */
        if (counts[i].carries)
            return 0;
    }
    folded->rows = rows + !own_count;
    folded->row_count = row_count - !own_count;
    return 0;
}

static bool is_folded(const struct section *section)
{
    for (size_t i = 0; i < section->row_count; i++) {
        const struct row *row = &section->rows[i];
        if (!row_is_shared(row) &&
            (i || row->kind != SCOPE_WHOLE || row->seconds != section->seconds || row->time_error ||
             row->cpu >= 0 || row->is_detail))
            return false;
    }
    return true;
}

static void put(unsigned char **at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *(*at)++ = (unsigned char)(number | 0x80);
    *(*at)++ = (unsigned char)number;
}

static uint64_t take(const unsigned char **at)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
}

union real_bits {
    double real;
    uint64_t bits;
};

static void put_real(unsigned char **at, double real, double like)
{
    put(at, (union real_bits){real}.bits ^ (union real_bits){like}.bits);
}

static double take_real(const unsigned char **at, double like)
{
    return (union real_bits){.bits = take(at) ^ (union real_bits){like}.bits}.real;
}

static const void *take_address(const unsigned char **at)
{
    return (const void *)(uintptr_t)take(at); // NOLINT(performance-no-int-to-ptr)
}

/* The pool compares bytes, so the padding of what it gets must be zero. */
static int put_gap(struct pool *pool, unsigned char **at, const struct gap *gap)
{
    if (gap) {
        struct gap like;
        memset(&like, 0, sizeof like);
        like.status = gap->status;
        like.reason = gap->reason;
        like.remedy = gap->remedy;
        TRY(pool_share_text(pool, &like.reason));
        TRY(pool_share_text(pool, &like.remedy));
        if (!(gap = pool_share(pool, &like, sizeof like)))
            return error_no_memory();
    }
    put(at, (uintptr_t)gap);
    return 0;
}

static int put_count(struct pool *pool, unsigned char **at, const struct count *count)
{
    bool has_details = count->raw != count->value || count->running_ns != count->wanted_ns ||
                       count->gap || count->error || count->sensors;
    put(at, count->status | (count->wanted_ns ? HAS_TIME : 0) | (has_details ? HAS_DETAILS : 0));
    if (count->status)
        put(at, count->value);
    if (count->wanted_ns)
        put(at, count->wanted_ns);
    if (!has_details)
        return 0;
    put(at, count->raw ^ count->value);
    put(at, count->running_ns ^ count->wanted_ns);
    put_real(at, count->error, 0);
    put(at, count->sensors);
    return put_gap(pool, at, count->gap);
}

static void take_count(const unsigned char **at, struct count *count)
{
    uint64_t flags = take(at);
    *count = (struct count){.status = (enum cw_status)(flags & STATUS_BITS)};
    count->raw = count->value = count->status ? take(at) : 0;
    count->running_ns = count->wanted_ns = flags & HAS_TIME ? take(at) : 0;
    if (!(flags & HAS_DETAILS))
        return;
    count->raw ^= take(at);
    count->running_ns ^= take(at);
    count->error = take_real(at, 0);
    count->sensors = (unsigned)take(at);
    count->gap = take_address(at);
}

static int put_row(struct pool *pool, unsigned char **at, const struct section *section,
                   const struct row *row, size_t event_count)
{
    const char *scope = row->kind == SCOPE_WHOLE ? NULL : row->scope;
    TRY(pool_share_text(pool, &scope));
    put(at, 2 * row->kind + row->is_detail);
    put(at, (uintptr_t)scope);
    put(at, (unsigned)row->cpu + 1);
    put_real(at, row->seconds, section->seconds);
    put_real(at, row->time_error, 0);
    put(at, row->calls);
    const char *names[] = {row->cgroup, row->job};
    for (size_t i = 0; row->kind == SCOPE_CGROUP && i < LENGTH(names); i++) {
        TRY(pool_share_text(pool, &names[i]));
        put(at, (uintptr_t)names[i]);
    }
    for (size_t i = 0; i < event_count; i++)
        TRY(put_count(pool, at, &row->counts[i]));
    return 0;
}

static void take_row(const unsigned char **at, const struct section *section, struct row *row,
                     size_t event_count)
{
    uint64_t kind = take(at);
    row->kind = (enum scope_kind)(kind / 2);
    row->is_detail = kind % 2;
    const char *scope = take_address(at);
    row->scope = scope ? scope : "total";
    row->cpu = (int)((unsigned)take(at) - 1);
    row->seconds = take_real(at, section->seconds);
    row->time_error = take_real(at, 0);
    row->calls = take(at);
    row->cgroup = row->kind == SCOPE_CGROUP ? take_address(at) : NULL;
    row->job = row->kind == SCOPE_CGROUP ? take_address(at) : NULL;
    for (size_t i = 0; i < event_count; i++)
        take_count(at, &row->counts[i]);
}

/* All of a section but its times and rows is the same in most ranks. */
static int put_head(struct pool *pool, unsigned char **at, const struct section *section)
{
    struct section head;
    memset(&head, 0, sizeof head);
    head.group = section->group;
    head.region = section->region;
    head.parent = section->parent;
    head.exceeds_parent = section->exceeds_parent;
    head.is_interval = section->is_interval;
    head.note = section->note;
    head.origin = section->origin;
    head.sampled = section->sampled;
    head.library = section->library;
    const char **texts[] = {&head.region, &head.parent, &head.note, &head.library};
    for (size_t i = 0; i < LENGTH(texts); i++)
        TRY(pool_share_text(pool, texts[i]));
    const struct section *shared = pool_share(pool, &head, sizeof head);
    if (!shared)
        return error_no_memory();
    put(at, (uintptr_t)shared);
    put_real(at, section->seconds, 0);
    put_real(at, section->end_time, 0);
    put_real(at, section->time_error, 0);
    put_real(at, section->wall_clock, 0);
    return 0;
}

static struct section take_head(const unsigned char **at)
{
    struct section head = *(const struct section *)take_address(at);
    head.seconds = take_real(at, 0);
    head.end_time = take_real(at, 0);
    head.time_error = take_real(at, 0);
    head.wall_clock = take_real(at, 0);
    return head;
}

static int put_section(struct pool *pool, unsigned char **at, const struct run *run,
                       const struct section *section)
{
    /* The size comes first, so the rest is written further on and moved up to it. */
    unsigned char *body = *at + LONGEST_NUMBER, *end = body;
    TRY(put_head(pool, &end, section));
    put(&end, section->row_count);
    for (size_t i = 0; i < section->row_count; i++)
        TRY(put_row(pool, &end, section, &section->rows[i],
                    run->groups[section->group].event_count));
    size_t size = (size_t)(end - body);
    put(at, size);
    *at = (unsigned char *)memmove(*at, body, size) + size;
    return 0;
}

int run_pack(struct pool *pool, struct arena *scratch, struct run *run,
             const struct run_source *source)
{
    struct run totals;
    TRY(run_totals(scratch, run, &totals));
    size_t numbers = 0;
    bool loses_rows = false;
    for (size_t i = 0; i < totals.section_count; i++) {
        const struct section *section = &totals.sections[i];
        size_t event_count = run->groups[section->group].event_count;
        numbers += NUMBERS_A_SECTION +
                   section->row_count * (NUMBERS_A_ROW + event_count * NUMBERS_A_COUNT);
        loses_rows |= !is_folded(&run->sections[i]);
    }
    unsigned char *bytes = arena_alloc(scratch, numbers, LONGEST_NUMBER), *end = bytes;
    struct packed_run *packed = ARENA_NEW(pool->arena, struct packed_run, 1);
    if (!bytes || !packed)
        return error_no_memory();
    for (size_t i = 0; i < totals.section_count; i++)
        TRY(put_section(pool, &end, run, &totals.sections[i]));
    if (!(packed->bytes = arena_copy(pool->arena, bytes, (size_t)(end - bytes), 1)))
        return error_no_memory();
    packed->section_count = run->section_count;
    packed->lacks_profile = run->profile && (run->profile->line_count || run->profile->frame_count);
    if (loses_rows || packed->lacks_profile)
        packed->source = *source;
    if (run->profile) {
        const struct profile head = {run->profile->period, .samples = run->profile->samples};
        if (!(run->profile = arena_copy(pool->arena, &head, 1, sizeof head)))
            return error_no_memory();
    }
    run->packed = packed;
    run->sections = NULL;
    run->section_count = 0;
    return 0;
}

struct section packed_next_head(const struct packed_run *packed, size_t *offset)
{
    const unsigned char *at = packed->bytes + *offset;
    size_t size = take(&at);
    *offset = (size_t)(at - packed->bytes) + size;
    return take_head(&at);
}

int packed_section(struct arena *arena, const struct run *run, size_t offset,
                   struct section_room *room)
{
    const unsigned char *at = run->packed->bytes + offset;
    take(&at);
    struct section *section = &room->section;
    *section = take_head(&at);
    size_t row_count = take(&at), event_count = run->groups[section->group].event_count;
    if (!room->rows || row_count > room->most_rows)
        room->rows = ARENA_NEW(arena, struct row, room->most_rows = row_count);
    if (!room->counts || row_count * event_count > room->most_counts)
        room->counts = ARENA_NEW(arena, struct count, room->most_counts = row_count * event_count);
    if (!room->rows || !room->counts)
        return error_no_memory();
    section->rows = room->rows;
    section->row_count = row_count;
    for (size_t i = 0; i < row_count; i++) {
        room->rows[i].counts = room->counts + i * event_count;
        take_row(&at, section, &room->rows[i], event_count);
    }
    return 0;
}

int run_totals(struct arena *arena, const struct run *run, struct run *totals)
{
    *totals = *run;
    totals->packed = NULL;
    totals->section_count = run->packed ? run->packed->section_count : run->section_count;
    if (!(totals->sections = ARENA_NEW(arena, struct section, totals->section_count)))
        return error_no_memory();
    for (size_t i = 0, offset = 0; i < totals->section_count; i++) {
        if (!run->packed) {
            TRY(section_fold(arena, run, &run->sections[i], &totals->sections[i]));
            continue;
        }
        struct section_room room = {0};
        TRY(packed_section(arena, run, offset, &room));
        totals->sections[i] = room.section;
        packed_next_head(run->packed, &offset);
    }
    return 0;
}
