#include "counting/rows.h"

#include <string.h>

#include "support/error.h"

static const struct gap no_turn = {CW_STATUS_NOT_COUNTED, "the run ended before this group's turn",
                                   "Shorten the turns with -T, or use --separate."};
static const struct gap offline = {CW_STATUS_NOT_COUNTED, "the CPU is offline", NULL};
static const struct gap interrupted = {
    CW_STATUS_PARTIAL, "a CPU went offline or came online, and its work around then is left out",
    NULL};

static const struct gap *gap_of(const struct set_part *part, bool is_total, bool had_no_turn)
{
    if (part->gap || had_no_turn)
        return part->gap ? part->gap : &no_turn;
    if (is_total)
        return part->was_interrupted ? &interrupted : NULL;
    return part->is_offline && part->kind == SCOPE_CPU ? &offline : NULL;
}

static struct stretch stretch_of(struct counter_set *set, struct set_part *part,
                                 const uint64_t *before, const uint64_t *after, size_t group)
{
    bool took_turns = set->takes_turns && !before;
    bool had_no_turn = took_turns && !set->had_turn[group] && part->kinds != KINDS_ACCOUNTING;
    /* Nothing ran on a CPU that was offline throughout, so sums do without it. */
    bool is_idle = part->is_offline && (before || !part->was_online) && part->kind != SCOPE_CPU;
    struct arena *arena = set->is_read_in_handlers ? NULL : &set->arena;
    return (struct stretch){.span = part->span,
                            .before = before ? before + part->word + 1 : NULL,
                            .after = after + part->word + 1,
                            .kinds = is_idle ? 0 : part->kinds,
                            .turns_ns = took_turns ? after[part->word] : 0,
                            .loss = part_loss(arena, part),
                            .gap = gap_of(part, !before, had_no_turn),
                            .yielded = set->yielded};
}

void counter_set_totals(struct counter_set *set, const uint64_t *before, const uint64_t *after,
                        size_t group, struct count *counts)
{
    const struct group *planned = &set->layout->plan->groups[group];
    for (size_t event = 0; event < planned->event_count; event++) {
        struct count_sum sum = {0};
        for (struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
            struct stretch stretch = stretch_of(set, part, before, after, group);
            struct count count = stretch_count(&stretch, group, event);
            count_sum_add(&sum, &count);
        }
        counts[event] = count_sum_result(&sum);
        if (!counts[event].status)
            counts[event].status = planned->events[event].gap.status;
    }
}

struct row *rows_add(const struct row_request *request, enum scope_kind kind, const char *scope,
                     const struct stretch *stretches, size_t count)
{
    size_t group = request->section->group;
    const struct group *about = &request->run->groups[group];
    struct row *row = section_add_row(request->store, request->run, request->section, kind, scope);
    if (!row)
        return NULL;
    row->seconds = request->seconds;
    for (size_t event = 0; event < about->event_count; event++) {
        struct count_sum sum = {0};
        bool counts_tasks = false;
        for (size_t i = 0; i < count; i++) {
            struct count part = stretch_count(&stretches[i], group, event);
            count_sum_add(&sum, &part);
            counts_tasks |= stretches[i].kinds & KINDS_SOFTWARE;
        }
        struct count total = count_sum_result(&sum);
        /* An event that has no counter at all is missing wherever tasks are counted. */
        if (!total.status && counts_tasks && !about->events[event].shared &&
            !plan_batch_of(request->plan, group, event))
            total.status = about->events[event].gap.status;
        row->counts[event] = total;
        if (count_keep(&request->store->arena, &row->counts[event]) < 0)
            return NULL;
    }
    return row;
}

/* Gives 1 if the row stays. */
static int add_unless_empty(const struct row_request *request, enum scope_kind kind,
                            const char *scope, const struct stretch *stretches, size_t count)
{
    struct section *section = request->section;
    const struct row *row = scope ? rows_add(request, kind, scope, stretches, count) : NULL;
    if (!row)
        return error_no_memory();
    for (size_t event = 0; event < request->run->groups[section->group].event_count; event++)
        if (row->counts[event].status)
            return 1;
    section->row_count--;
    return 0;
}

int rows_add_unit(const struct row_request *request, struct stretch stretch, bool with_boxes)
{
    const struct span *unit = stretch.span;
    TRY(add_unless_empty(request, SCOPE_UNIT, unit_name(unit), &stretch, 1));
    for (const struct laid_batch *laid = unit->first; with_boxes && laid < unit->end; laid++) {
        if (laid->batch->kind == BATCH_SENSOR || !unit_starts_box(unit, laid))
            continue;
        stretch.box = laid->batch->pmu;
        const char *scope =
            arena_printf(&request->store->arena, "%s/%s", unit_name(unit), stretch.box);
        TRY(add_unless_empty(request, SCOPE_BOX, scope, &stretch, 1));
    }
    return 0;
}

static int add_scope(const struct row_request *request, const struct counter_set *set,
                     const struct set_part *part, const struct stretch *stretches, size_t count)
{
    if (part->kind == SCOPE_UNIT)
        return rows_add_unit(request, *stretches, set->has_boxes);
    if (part->kind == SCOPE_WHOLE)
        return add_unless_empty(request, SCOPE_WHOLE, "", stretches, count);
    if (part->kind == SCOPE_CPU && part->is_offline && !part->was_online)
        return 0;
    struct row *row = rows_add(request, part->kind, part->scope, stretches, count);
    if (!row)
        return error_no_memory();
    row->cpu = part->kind == SCOPE_CGROUP ? -1 : part->target.cpu;
    row->is_detail = stretches->gap == &offline;
    return 0;
}

/* Shared events that the plan leaves to another rank are missing from the total. */
static int add_units_elsewhere(const struct row_request *request)
{
    size_t group = request->section->group;
    const struct group *about = &request->run->groups[group];
    struct row *row = NULL;
    for (size_t event = 0; event < about->event_count; event++) {
        if (!about->events[event].shared || plan_batch_of(request->plan, group, event))
            continue;
        if (!row && !(row = rows_add(request, SCOPE_WHOLE, NULL, NULL, 0)))
            return error_no_memory();
        row->counts[event].status = about->events[event].gap.status;
    }
    return 0;
}

int counter_set_add_rows(struct counter_set *set, const uint64_t *before, const uint64_t *after,
                         struct cw_result *store, const struct run *run, struct section *section)
{
    const struct row_request request = {set->layout->plan, store, run, section, section->seconds};
    struct arena scratch = {0};
    struct stretch *stretches = ARENA_NEW(&scratch, struct stretch, set->part_count);
    int result = stretches ? 0 : error_no_memory();
    for (size_t first = 0, end = 0; result >= 0 && first < set->part_count; first = end) {
        struct set_part *parts = set->parts;
        for (; end < set->part_count && strcmp(parts[end].scope, parts[first].scope) == 0; end++)
            stretches[end] = stretch_of(set, &parts[end], before, after, section->group);
        result = add_scope(&request, set, &parts[first], stretches + first, end - first);
    }
    arena_release(&scratch);
    return result < 0 ? result : add_units_elsewhere(&request);
}

static int explain_batch(struct arena *arena, const struct batch *batch, const struct gap *gap,
                         struct group *groups)
{
    for (size_t i = 0; gap && i < batch->counter_count; i++) {
        size_t event = batch->counters[i].event;
        struct gap *own = event == NO_INDEX ? NULL : &groups[batch->group].events[event].gap;
        if (own && !own->status) {
            *own = *gap;
            TRY(gap_keep(arena, own));
        }
    }
    return 0;
}

int counter_set_explain(struct counter_set *set, struct arena *arena, struct group *groups)
{
    for (struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
        for (size_t i = 0; i < part->batch_count; i++)
            if (part->batches[i].laid && part->batches[i].error)
                TRY(explain_batch(arena, part->batches[i].handle.batch,
                                  part_loss(&set->arena, part), groups));
        /* A chosen CPU may be of a kind that lacks an event. */
        for (const struct laid_batch *laid = part->span->first; laid < part->span->end; laid++)
            if (laid->batch->gap.status && batch_is_of_one_kind(laid->batch) &&
                part->target.cpu != ANY_CPU &&
                idset_has(&laid->batch->cpus, (unsigned)part->target.cpu))
                TRY(explain_batch(arena, laid->batch, &laid->batch->gap, groups));
    }
    return 0;
}
