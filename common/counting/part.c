#include "counting/part.h"

#include <string.h>

#include "counting/access.h"
#include "sources/accounting.h"
#include "sources/perf.h"
#include "sources/sensor_set.h"
#include "sources/user_read.h"
#include "support/error.h"

/* Twice the time after which a run reads top-down counters again. */
static const uint64_t TOP_DOWN_PATIENCE_NS = 4000000000;

static bool is_for_other_cpus(const struct batch *batch, const struct target *target)
{
    return target->cpu != ANY_CPU && batch_is_of_one_kind(batch) &&
           !idset_has(&batch->cpus, (unsigned)target->cpu);
}

/*
 * For a task on one CPU, or for its heirs on one kind of core, the kernel's enabled time has an
 * erratic share of their time elsewhere. A clock on the same target has the right time.
 */
static bool needs_clock(const struct batch *batch, const struct target *target)
{
    if (batch->kind != BATCH_CORE || target->task == ALL_TASKS)
        return is_for_other_cpus(batch, target);
    return target->cpu != ANY_CPU || (target->inherit && batch_is_of_one_kind(batch));
}

static int add_batch(struct arena *arena, struct set_part *part, struct open_batch open)
{
    struct target target = part->target;
    /* The other groups wait for their turn. */
    target.starts_at_exec &= open.group == ALL_GROUPS || open.group == 0;
    target.periods = open.laid ? target.periods : NULL;
    if (open.source)
        open.error = open.source->open(arena, &open.handle, &target);
    if (open.source && !open.source->switch_to &&
        !(open.held = ARENA_NEW(arena, uint64_t, 2 * open.laid->word_count)))
        return error_no_memory();
    struct open_batch *slot = ARENA_APPEND(arena, part->batches, part->batch_count);
    if (slot)
        *slot = open;
    else if (open.source && open.source->close)
        open.source->close(&open.handle);
    return slot ? 0 : error_no_memory();
}

static int add_clock(struct arena *arena, struct set_part *part, size_t group)
{
    return add_batch(
        arena, part,
        (struct open_batch){
            {.batch = &clock_batch}, &perf_source, .group = group, .kind = BATCH_CORE});
}

/* Without the kernel's clock in the page the times stand still, and these are judged by them. */
static void check_user_reads(struct open_batch *open)
{
    struct source_handle *handle = &open->handle;
    bool needs_times = open->laid->clock_event != NO_INDEX || batch_is_of_one_kind(handle->batch);
    if (handle->pages && needs_times && !handle->pages[0]->cap_user_time) {
        user_pages_unmap(handle->pages, handle->batch->counter_count);
        handle->pages = NULL;
    }
}

/* Each read interrupts the CPU, so its clock is spared where a batch has always run with it. */
static bool can_spare_clock(const struct layout *layout, const struct set_part *part)
{
    bool has_software = false;
    for (size_t i = 0; i < part->batch_count; i++) {
        if (part->batches[i].follows_clock || part->batches[i].error)
            return false;
        has_software |= part->batches[i].kind == BATCH_SOFTWARE;
    }
    return has_software && part->is_timed && part->target.task == ALL_TASKS &&
           layout->group_count == 1;
}

int part_open(struct arena *arena, const struct layout *layout, struct set_part *part)
{
    size_t clocked_group = NO_INDEX;
    if (part->is_timed)
        TRY(add_clock(arena, part, ALL_GROUPS));
    if (part->is_timed && layout->group_count == 1)
        clocked_group = 0;
    const struct laid_batch *end =
        part->for_regions ? layout->groups[layout->group_count - 1].end : part->span->end;
    for (const struct laid_batch *laid = part->span->first; laid < end; laid++) {
        const struct batch *batch = laid->batch;
        if (batch->gap.status || !(part->kinds >> batch->kind & 1))
            continue;
        struct open_batch open = {{.batch = batch},
                                  batch->kind == BATCH_ACCOUNTING ? &accounting_source
                                  : batch->kind == BATCH_SENSOR   ? &sensor_source
                                                                  : &perf_source,
                                  laid,
                                  batch->group,
                                  batch->kind,
                                  .follows_clock = needs_clock(batch, &part->target)};
        if (is_for_other_cpus(batch, &part->target))
            open.source = NULL;
        if (open.follows_clock && clocked_group != batch->group)
            TRY(add_clock(arena, part, clocked_group = batch->group));
        TRY(add_batch(arena, part, open));
        check_user_reads(&part->batches[part->batch_count - 1]);
    }
    part->is_timed_by_software = can_spare_clock(layout, part);
    return 0;
}

int part_adopt(struct arena *arena, struct set_part *part, int (*receive)(int from), int from)
{
    part->kinds = KINDS_SHARED;
    for (const struct laid_batch *laid = part->span->first; laid < part->span->end; laid++) {
        const struct batch *batch = laid->batch;
        if (batch->gap.status || batch->kind != BATCH_SHARED)
            continue;
        int *descriptors = ARENA_NEW(arena, int, batch->counter_count);
        struct open_batch *open =
            descriptors ? ARENA_APPEND(arena, part->batches, part->batch_count) : NULL;
        if (!open)
            return error_no_memory();
        memset(descriptors, -1, batch->counter_count * sizeof *descriptors);
        int leader = descriptors[0] = receive(from);
        *open = (struct open_batch){
            {.batch = batch}, &perf_source, laid, batch->group, .kind = batch->kind};
        open->error = leader < 0 ? leader : perf_keep(arena, &open->handle, descriptors, false);
    }
    return 0;
}

void part_close(struct set_part *part)
{
    for (struct open_batch *open = part->batches; open < part->batches + part->batch_count; open++)
        if (open->source && open->source->close)
            open->source->close(&open->handle);
    part->batch_count = 0;
}

bool part_lost_cpu(const struct set_part *part)
{
    for (size_t i = 0; i < part->batch_count; i++)
        if (part->batches[i].error == -ENODEV)
            return true;
    return false;
}

void part_note_cpu(struct set_part *part)
{
    part->is_offline = part_lost_cpu(part);
    part->was_online |= !part->is_offline;
    for (size_t i = 0; i < part->batch_count; i++)
        if (part->batches[i].error == -ENODEV)
            part->batches[i].error = 0;
}

static int reopen_batch(struct arena *arena, const struct set_part *part, struct open_batch *open)
{
    struct source_handle *handle = &open->handle;
    size_t count = handle->batch->counter_count;
    struct event_descriptor *room = handle->descriptors
                                        ? handle->descriptors
                                        : ARENA_NEW(arena, struct event_descriptor, count);
    if (!room)
        return error_no_memory();
    perf_source.close(handle);
    struct arena scratch = {0};
    open->error = perf_source.open(&scratch, handle, &part->target);
    for (size_t i = 0; i < count; i++)
        room[i] = open->error ? (struct event_descriptor){.number = -1} : handle->descriptors[i];
    handle->descriptors = room;
    arena_release(&scratch);
    return 0;
}

int part_reopen(struct arena *arena, struct set_part *part)
{
    for (struct open_batch *open = part->batches; open < part->batches + part->batch_count;
         open++) {
        open->missed_ns = open->last_running_ns = open->stale_ns = 0;
        if (open->source == &perf_source)
            TRY(reopen_batch(arena, part, open));
        else if (open->error == -ENODEV)
            open->error = 0;
    }
    part->loss = NULL;
    part_note_cpu(part);
    return 0;
}

void part_carry(struct set_part *part, uint64_t *words)
{
    if (part_lost_cpu(part))
        return;
    words[0] += part->carried[0];
    for (const struct open_batch *open = part->batches; open < part->batches + part->batch_count;
         open++) {
        /* The other sources were never closed. */
        if (!open->laid || (open->source && open->source != &perf_source))
            continue;
        size_t first = 1 + open->laid->word - part->span->word;
        for (size_t i = READING_WANTED; i < open->laid->word_count; i++)
            words[first + i] += part->carried[first + i];
    }
    memcpy(part->last_good, words, (1 + part->span->word_count) * sizeof *words);
}

static const struct open_batch *first_failed(const struct set_part *part)
{
    const struct open_batch *clock = NULL;
    for (const struct open_batch *open = part->batches; open != part->batches + part->batch_count;
         open++) {
        if (!LOAD(open->error))
            continue;
        if (open->laid)
            return open;
        clock = clock ? clock : open;
    }
    return clock;
}

int part_error(const struct set_part *part)
{
    const struct open_batch *failed = first_failed(part);
    return failed ? LOAD(failed->error) : 0;
}

const struct gap *part_loss(struct arena *arena, struct set_part *part)
{
    const struct open_batch *failed = part->loss ? NULL : first_failed(part);
    if (failed && !arena) {
        part->loss = fixed_gap(LOAD(failed->error));
    } else if (failed) {
        struct gap gap = batch_gap(arena, LOAD(failed->error), failed->handle.batch, &part->target);
        part->loss = arena_copy(arena, &gap, 1, sizeof gap);
    }
    return part->loss;
}

void part_fail(struct set_part *part, int error)
{
    for (size_t i = 0; i < part->batch_count; i++)
        if (!LOAD(part->batches[i].error))
            STORE(part->batches[i].error, error);
}

static int read_source(const struct set_part *part, struct open_batch *open, uint64_t *reading)
{
    int error = LOAD(open->error);
    if (!error && (error = open->source->read(&open->handle, &part->target, reading)) < 0)
        STORE(open->error, error);
    return error;
}

bool part_clock_moves(struct set_part *part, bool is_paused)
{
    /* A read that meets a switch of cgroups gives the time of the read before. */
    enum { READS = 4 };
    struct open_batch *clock = part->batches;
    uint64_t first[READING_VALUES + 1] = {0}, later[READING_VALUES + 1] = {0};
    if (read_source(part, clock, first) < 0)
        return false;
    if (is_paused)
        perf_source.switch_to(&clock->handle, true);
    bool moves = false;
    for (int i = 0; i < READS && !moves && read_source(part, clock, later) == 0; i++)
        moves = later[READING_RUNNING] > first[READING_RUNNING];
    if (is_paused)
        perf_source.switch_to(&clock->handle, false);
    return moves;
}

static int read_less_held(const struct set_part *part, struct open_batch *open, uint64_t *reading)
{
    TRY(read_source(part, open, reading));
    const struct counter *counters = open->handle.batch->counters;
    for (size_t i = READING_WANTED; i < open->laid->word_count; i++)
        if (i < READING_VALUES || !counters[i - READING_VALUES].is_gauge)
            reading[i] = growth(open->held[i], reading[i]);
    return 0;
}

/* One subtraction turns the offset into the reading at the pause, and that back into an offset. */
static void switch_batch(const struct set_part *part, struct open_batch *open, bool on)
{
    if (!open->source || LOAD(open->error) || (part->is_offline && !open->held) ||
        (part->is_yielding && batch_is_scarce(open->handle.batch)))
        return;
    if (!open->held) {
        int error = open->source->switch_to(&open->handle, on);
        if (error < 0)
            STORE(open->error, error);
    } else if (open->is_on != on) {
        size_t count = open->laid->word_count;
        if (read_less_held(part, open, open->held + count) == 0)
            memcpy(open->held, open->held + count, count * sizeof *open->held);
        open->is_on = on;
    }
}

/* A clock starts after its batches and stops before them, so that they miss none of its time. */
static void switch_batches(struct set_part *part, size_t group, unsigned kinds, bool on,
                           bool is_turn)
{
    for (size_t i = 0; i < part->batch_count; i++) {
        struct open_batch *open = &part->batches[on ? part->batch_count - 1 - i : i];
        bool goes_on = open->group == ALL_GROUPS || (part->takes_turns && open->held);
        bool is_chosen = group == ALL_GROUPS || open->group == group;
        if (kinds >> open->kind & 1 && (goes_on ? !is_turn : is_chosen))
            switch_batch(part, open, on);
    }
}

void part_switch(struct set_part *part, size_t group, unsigned kinds, bool on)
{
    if (part->target.starts_at_exec)
        part->target.starts_at_exec = false;
    else
        switch_batches(part, group, kinds, on, false);
}

void part_pass_turn(struct set_part *part, size_t from, size_t to)
{
    switch_batches(part, from, KINDS_ALL, false, true);
    switch_batches(part, to, KINDS_ALL, true, true);
}

void part_yield(struct set_part *part, bool yields)
{
    for (size_t i = 0; yields && i < part->batch_count; i++)
        if (batch_is_scarce(part->batches[i].handle.batch))
            switch_batch(part, &part->batches[i], false);
    part->is_yielding = yields;
}

/*
 * The clock is read before the batch, so what the batch lacks of it was surely missed. A slow read
 * thus never passes for multiplexing.
 */
static void follow_clock(struct open_batch *open, uint64_t clock_ns, uint64_t *reading)
{
    uint64_t missed_ns = LOAD(open->missed_ns);
    missed_ns += growth(reading[READING_RUNNING] + missed_ns, clock_ns);
    STORE(open->missed_ns, missed_ns);
    reading[READING_WANTED] = reading[READING_RUNNING] + missed_ns;
}

static void check_top_down(struct open_batch *open, uint64_t *reading)
{
    uint64_t unread_ns = growth(LOAD(open->last_running_ns), reading[READING_RUNNING]);
    STORE(open->last_running_ns, reading[READING_RUNNING]);
    if (unread_ns > TOP_DOWN_PATIENCE_NS)
        ADD(open->stale_ns, unread_ns);
    reading[open->laid->word_count - 1] = LOAD(open->stale_ns);
}

static int read_batch(const struct set_part *part, struct open_batch *open, enum reader reader,
                      uint64_t *reading)
{
    const struct source_handle *handle = &open->handle;
    size_t size = open->laid->word_count * sizeof *reading;
    if (!open->source) {
        memset(reading, 0, size);
        return LOAD(open->error);
    }
    if (open->held && !open->is_on) {
        memcpy(reading, open->held, size);
        return LOAD(open->error);
    }
    if (open->held)
        return read_less_held(part, open, reading);
    if (reader == READER_OWNER && handle->pages &&
        user_read(handle->pages, handle->batch->counter_count, reading))
        return 0;
    return read_source(part, open, reading);
}

uint64_t part_read(struct set_part *part, const struct span *span, enum reader reader,
                   uint64_t *words)
{
    uint64_t clock[READING_VALUES + 1] = {0}, part_ns = 0;
    int clock_error = 0;
    for (struct open_batch *open = part->batches; open < part->batches + part->batch_count;
         open++) {
        const struct laid_batch *laid = open->laid;
        if (!laid && part->is_timed_by_software)
            continue;
        if (!laid) {
            /* A group's clock is of use only if the batch behind it is. */
            if (open->group == ALL_GROUPS ||
                (open[1].laid >= span->first && open[1].laid < span->end))
                clock_error = read_source(part, open, clock);
            part_ns = open->group == ALL_GROUPS ? clock[READING_RUNNING] : part_ns;
            continue;
        }
        if (laid < span->first || laid >= span->end || (open->held && reader != READER_OWNER))
            continue;
        uint64_t *reading = words + (laid->word - span->word);
        int error = read_batch(part, open, reader, reading);
        if (open->follows_clock)
            follow_clock(open, clock[READING_RUNNING], reading);
        else if (open->kind == BATCH_SOFTWARE)
            reading[READING_WANTED] = reading[READING_RUNNING];
        if (part->is_timed_by_software && open->kind == BATCH_SOFTWARE && !error)
            part_ns = reading[READING_RUNNING];
        if (laid->is_top_down)
            check_top_down(open, reading);
        /* Without its clock, a count that missed some time would pass for a whole one. */
        if (!error && !open->held && (open->follows_clock || part->takes_turns))
            error = clock_error;
        reading[READING_SPOILT] = error ? reading_spoilt_mark() : 0;
    }
    return part_ns;
}
