#include "events/batches.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events/event_text.h"
#include "events/packing.h"
#include "events/units.h"
#include "support/error.h"

/* The events of one group that are on one PMU, and so may share a batch if they fit. */
struct candidate_pool {
    struct pmu_event pmu_event; /* of the first */
    struct candidate *candidates;
    size_t count;
};

struct batcher {
    struct plan *plan;
    struct group_builder *builder;
    const struct encoder *encoder;
    const struct idset *cpus;
    unsigned modes; /* of the events that name none */
    struct candidate_pool *pools;
    size_t pool_count;
    struct idset served; /* the shared events that have a batch */
};

static bool is_accounting(const struct pmu_event *pmu_event)
{
    return !pmu_event->pmu && pmu_event->type == ACCOUNTING_TYPE;
}

static bool belongs(const struct candidate_pool *pool, const struct pmu_event *pmu_event)
{
    return pool->pmu_event.pmu == pmu_event->pmu &&
           is_accounting(&pool->pmu_event) == is_accounting(pmu_event) &&
           pool->pmu_event.gap.status == pmu_event->gap.status &&
           pmu_event_is_shared(&pool->pmu_event) == pmu_event_is_shared(pmu_event) &&
           (!pmu_event_is_shared(pmu_event) || pool->pmu_event.class == pmu_event->class);
}

static int add_candidate(struct batcher *batcher, size_t event, const struct pmu_event *pmu_event)
{
    struct arena *arena = batcher->encoder->arena;
    struct candidate_pool *pool = NULL;
    for (size_t i = 0; !pool && i < batcher->pool_count; i++)
        if (belongs(&batcher->pools[i], pmu_event))
            pool = &batcher->pools[i];
    if (!pool) {
        if (!(pool = ARENA_APPEND(arena, batcher->pools, batcher->pool_count)))
            return error_no_memory();
        pool->pmu_event = *pmu_event;
    }
    const struct encoding *encoding = &batcher->builder->encodings[event];
    struct candidate candidate = {.event = event,
                                  .pmu_event = pmu_event,
                                  .leader = NO_INDEX,
                                  .braces = encoding->braces,
                                  .is_weak = encoding->is_weak,
                                  .stays_apart =
                                      encoding->flags & (COUNTER_PINNED | COUNTER_EXCLUSIVE)};
    if (!pmu_event->gap.status)
        candidate.requirement = requirement_of(batcher->encoder->catalog, pmu_event);
    return ARENA_PUSH(arena, pool->candidates, pool->count, candidate);
}

static bool serves_chosen_cpus(const struct batcher *batcher, const struct placed_sensor *placed)
{
    if (placed->cpu >= 0)
        return idset_has(batcher->cpus, (unsigned)placed->cpu);
    IDSET_FOR_EACH (cpu, batcher->cpus) {
        const struct machine_cpu *chosen =
            machine_cpu(batcher->encoder->catalog->machine, (unsigned)cpu);
        if (chosen && chosen->socket == placed->socket)
            return true;
    }
    return placed->socket == NO_DOMAIN;
}

static int add_sensors(struct batcher *batcher, size_t event, const struct sensor_list *sensors)
{
    size_t group = (size_t)(batcher->builder->group - batcher->plan->groups);
    for (const struct placed_sensor *it = sensors->items; it < sensors->items + sensors->count;
         it++) {
        if (!serves_chosen_cpus(batcher, it))
            continue;
        TRY(plan_add_sensor(batcher->plan, group, event, it->unit, &it->sensor));
        TRY(idset_add(batcher->encoder->arena, &batcher->served, (unsigned)event));
    }
    return 0;
}

static int add_candidates(struct batcher *batcher, size_t event)
{
    const struct encoding *encoding = &batcher->builder->encodings[event];
    if (encoding->sensors.count)
        return add_sensors(batcher, event, &encoding->sensors);
    for (size_t i = 0; i < encoding->pmu_event_count; i++)
        TRY(add_candidate(batcher, event, &encoding->pmu_events[i]));
    return 0;
}

/* Prefers a candidate in these braces. */
static size_t find_same_code(const struct candidate_pool *pool, const struct encoding *encoding,
                             unsigned braces)
{
    size_t found = NO_INDEX;
    for (size_t j = pool->count; j--;)
        for (size_t i = 0; i < encoding->pmu_event_count; i++)
            if (pmu_events_alike(pool->candidates[j].pmu_event, &encoding->pmu_events[i]) &&
                (found == NO_INDEX || pool->candidates[j].braces == braces ||
                 pool->candidates[found].braces != braces))
                found = j;
    return found;
}

/* The CPU has one register for each top-down event, so the kernel refuses it twice in a batch. */
static int refuse_repeated_share(const struct batcher *batcher, const struct candidate_pool *pool,
                                 size_t candidate)
{
    const struct event *events = batcher->builder->group->events;
    for (size_t i = 0; i < candidate; i++)
        if (pool->candidates[i].leader == pool->candidates[candidate].leader &&
            pmu_events_alike(pool->candidates[i].pmu_event, pool->candidates[candidate].pmu_event))
            return error_set(EEXIST,
                             "%.200s and %.200s are the same top-down event, which can be counted "
                             "only once; keep one",
                             events[pool->candidates[i].event].name,
                             events[pool->candidates[candidate].event].name);
    return 0;
}

/* Finds the leader among the pool's events, however it was spelled, or adds it to the group. */
static int find_leader(struct batcher *batcher, size_t pool, size_t candidate)
{
    const char *name = batcher->pools[pool].candidates[candidate].requirement.leader;
    unsigned braces = batcher->pools[pool].candidates[candidate].braces;
    struct encoding encoding;
    int found = encode_text(batcher->encoder, name, &encoding);
    if (found <= 0)
        return found ? found : error_set(ENOENT, "the CPU file's leader=%s is no event", name);
    if (find_same_code(&batcher->pools[pool], &encoding, braces) == NO_INDEX) {
        /* The kernel counts all top-down events in the modes of their leader. */
        const struct encoding *led =
            &batcher->builder->encodings[batcher->pools[pool].candidates[candidate].event];
        encoding.modes = led->modes;
        encoding.flags = led->flags;
        int event = builder_add_event(batcher->builder, &encoding);
        TRY(event);
        TRY(add_candidates(batcher, (size_t)event));
    }
    batcher->pools[pool].candidates[candidate].leader =
        find_same_code(&batcher->pools[pool], &encoding, braces);
    return refuse_repeated_share(batcher, &batcher->pools[pool], candidate);
}

static struct counter counter_of(const struct batcher *batcher, const struct candidate *candidate)
{
    const struct pmu_event *pmu_event = candidate->pmu_event;
    const struct encoding *encoding = &batcher->builder->encodings[candidate->event];
    unsigned modes = encoding->modes;
    /* PMUs other than the cores' and the software one refuse to leave a mode out. */
    bool knows_modes =
        !pmu_event->pmu || pmu_event->type == PERF_TYPE_SOFTWARE || pmu_event->pmu->core;
    if (pmu_event_is_shared(pmu_event) || (!modes && (!knows_modes || encoding->needs_kernel)))
        modes = MODE_USER | MODE_KERNEL;
    if (!modes)
        modes = batcher->modes;
    const uint64_t *config = pmu_event->code.config;
    return (struct counter){.event = candidate->event,
                            .type = pmu_event->type,
                            .config = config[0],
                            .config1 = config[1],
                            .config2 = config[2],
                            .config3 = config[3],
                            .user = modes & MODE_USER,
                            .kernel = modes & MODE_KERNEL,
                            .code_unknown = pmu_event->code.unknown,
                            .flags = encoding->flags | (encoding->braces ? COUNTER_IN_BRACES : 0) |
                                     (modes & MODE_HYPERVISOR ? COUNTER_HYPERVISOR : 0)};
}

static int fill_batch(struct batcher *batcher, const struct candidate_pool *pool, size_t bin,
                      struct batch *batch)
{
    size_t leader = NO_INDEX;
    for (size_t i = 0; i < pool->count; i++)
        if (pool->candidates[i].bin == bin && pool->candidates[i].leader != NO_INDEX)
            leader = pool->candidates[i].leader;
    for (size_t i = 0; i < pool->count; i++) {
        if (pool->candidates[i].bin != bin)
            continue;
        struct counter counter = counter_of(batcher, &pool->candidates[i]);
        TRY(ARENA_PUSH(&batcher->plan->arena, batch->counters, batch->counter_count, counter));
        if (i == leader) {
            memmove(batch->counters + 1, batch->counters,
                    (batch->counter_count - 1) * sizeof counter);
            batch->counters[0] = counter;
        }
    }
    return 0;
}

/* Adds a copy of `pattern` to the plan for each bin of the pool, and fills it with counters. */
static int add_bins(struct batcher *batcher, const struct candidate_pool *pool,
                    struct batch pattern, const struct idset *cpus)
{
    struct plan *plan = batcher->plan;
    struct arena *arena = &plan->arena;
    pattern.group = (size_t)(batcher->builder->group - plan->groups);
    pattern.pmu = pool->pmu_event.pmu                ? pool->pmu_event.pmu->name
                  : pattern.kind == BATCH_ACCOUNTING ? "accounting"
                                                     : "software";
    pattern.gap = pool->pmu_event.gap;
    TRY(arena_keep_text(arena, &pattern.pmu));
    TRY(arena_keep_text(arena, &pattern.unit));
    TRY(arena_keep_text(arena, &pattern.gap.reason));
    IDSET_FOR_EACH (cpu, cpus)
        TRY(idset_add(arena, &pattern.cpus, (unsigned)cpu));
    for (size_t bin = 0; bin < pool->count; bin++) {
        if (pool->candidates[bin].bin != bin)
            continue;
        struct batch batch = pattern;
        TRY(fill_batch(batcher, pool, bin, &batch));
        TRY(plan_add_batch(plan, &batch));
    }
    return 0;
}

static int mark_served(struct batcher *batcher, const struct candidate_pool *pool, const char *noun)
{
    struct arena *arena = &batcher->plan->arena;
    const char *note =
        arena_printf(arena, "counted for the whole %s, with all that runs there", noun);
    if (!note)
        return error_no_memory();
    for (size_t i = 0; i < pool->count; i++) {
        size_t event = pool->candidates[i].event;
        TRY(note_join(arena, &batcher->builder->group->events[event].note, note));
        TRY(idset_add(batcher->encoder->arena, &batcher->served, (unsigned)event));
    }
    return 0;
}

static int add_shared(struct batcher *batcher, const struct candidate_pool *pool)
{
    struct unit_instance *units;
    size_t count;
    TRY(units_serving(batcher->encoder, &pool->pmu_event, batcher->cpus, &units, &count));
    for (size_t i = 0; i < count; i++) {
        struct idset owner = {0};
        TRY(idset_add(batcher->encoder->arena, &owner, units[i].owner));
        TRY(add_bins(batcher, pool, (struct batch){.kind = BATCH_SHARED, .unit = units[i].name},
                     &owner));
    }
    return count ? mark_served(batcher, pool, units[0].noun) : 0;
}

static int add_note(const struct batcher *batcher, size_t event, const char *note)
{
    return note_join(&batcher->plan->arena, &batcher->builder->group->events[event].note, note);
}

/* What the kernel counts by itself is never multiplexed, so nothing is lost by splitting it. */
static int note_split_braces(const struct batcher *batcher, const struct candidate_pool *pool)
{
    const struct candidate *candidates = pool->candidates;
    for (size_t i = 0; pool->pmu_event.pmu && !pool->pmu_event.gap.status && i < pool->count; i++)
        for (size_t j = 0; candidates[i].braces && j < pool->count; j++)
            if (candidates[j].braces == candidates[i].braces &&
                candidates[j].bin != candidates[i].bin)
                TRY(add_note(batcher, candidates[i].event, BRACES_SPLIT_NOTE));
    return 0;
}

static bool share_a_pmu(const struct encoding *a, const struct encoding *b)
{
    for (size_t i = 0; i < a->pmu_event_count; i++)
        for (size_t j = 0; j < b->pmu_event_count; j++)
            if (a->pmu_events[i].pmu == b->pmu_events[j].pmu)
                return true;
    return false;
}

/* Says where the events of a list are not counted as their braces or modifiers suggest. */
static int note_limits(const struct batcher *batcher)
{
    const struct encoding *encodings = batcher->builder->encodings, *first = NULL;
    for (size_t i = 0; i < batcher->builder->encoding_count; i++) {
        const struct encoding *encoding = &encodings[i];
        if (encoding->needs_kernel && encoding->modes && !(encoding->modes & MODE_KERNEL))
            TRY(add_note(batcher, i, "most tracepoints fire in kernel mode, which is left out"));
        if (!encoding->braces || !encoding->pmu_event_count)
            continue;
        first = first && first->braces == encoding->braces ? first : encoding;
        if (!share_a_pmu(first, encoding))
            TRY(add_note(batcher, i,
                         "counted apart from the first event in its braces, which is on another "
                         "PMU"));
    }
    return 0;
}

static int add_pool(struct batcher *batcher, struct candidate_pool *pool)
{
    const struct catalog *catalog = batcher->encoder->catalog;
    candidates_pack(catalog, batcher->builder->group, pool->candidates, pool->count);
    TRY(note_split_braces(batcher, pool));
    if (pmu_event_is_shared(&pool->pmu_event))
        return add_shared(batcher, pool);
    bool core = pool->pmu_event.pmu && pool->pmu_event.pmu->core;
    enum batch_kind kind = core                              ? BATCH_CORE
                           : is_accounting(&pool->pmu_event) ? BATCH_ACCOUNTING
                                                             : BATCH_SOFTWARE;
    return add_bins(batcher, pool, (struct batch){.kind = kind},
                    core && catalog->cores.count > 1 ? &pool->pmu_event.pmu->cpus
                                                     : &(struct idset){0});
}

static void mark_unserved(const struct batcher *batcher)
{
    struct group *group = batcher->builder->group;
    for (size_t i = 0; i < group->event_count; i++) {
        struct event *event = &group->events[i];
        if (!event->shared || idset_has(&batcher->served, (unsigned)i))
            continue;
        event->shared = false;
        if (!event->gap.status)
            event->gap = (struct gap){CW_STATUS_UNSUPPORTED,
                                      "its unit serves none of the chosen CPUs", NULL};
    }
}

int batches_add(struct plan *plan, struct group_builder *builder, const struct idset *cpus,
                const struct plan_request *request)
{
    unsigned modes = (request->without_user ? 0 : MODE_USER) | (request->kernel ? MODE_KERNEL : 0);
    struct batcher batcher = {plan, builder, &builder->expander->encoder, cpus, .modes = modes};
    for (size_t i = 0; i < builder->encoding_count; i++)
        TRY(add_candidates(&batcher, i));
    for (size_t i = 0; i < batcher.pool_count; i++)
        for (size_t j = 0; j < batcher.pools[i].count; j++)
            if (batcher.pools[i].candidates[j].requirement.leader)
                TRY(find_leader(&batcher, i, j));
    for (size_t i = 0; i < batcher.pool_count; i++)
        TRY(add_pool(&batcher, &batcher.pools[i]));
    mark_unserved(&batcher);
    return note_limits(&batcher);
}
