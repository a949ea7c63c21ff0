#include "events/fit.h"

#include <linux/perf_event.h>
#include <string.h>

#include "events/ranges.h"

/* Every core PMU of the last fifteen years has at least these. */
enum { SURE_CORE_COUNTERS = 4, COUNTER_BITS = 64 };

/* 0 for no limit. A unit that nothing describes gets one event at a time. */
static uint64_t general_counters(const struct catalog *catalog, const struct pmu_event *pmu_event)
{
    if (!pmu_event->pmu || (!pmu_event->pmu->core && !pmu_event_is_shared(pmu_event)))
        return 0;
    const struct pmu_class *class = pmu_event->class;
    unsigned count = class ? class->counters : 1;
    if (class && class->counters_no_smt && catalog->machine->threads_per_core == 1)
        count = class->counters_no_smt;
    if (pmu_event->pmu->core && (!class || !count))
        count = SURE_CORE_COUNTERS;
    return (UINT64_C(1) << count) - 1;
}

/* A term's value, whose bits are then cleared in `config`. */
static uint64_t take_term(struct pmu *pmu, const char *term, uint64_t *config)
{
    const char *bits = pmu_format(pmu, term);
    struct bit_field field;
    if (!bits || bit_field_parse(bits, &field) < 0)
        return 0;
    uint64_t value = bit_field_get(field, config);
    config[field.word] &= ~field.mask;
    return value;
}

static struct limit limit_of_code(const struct pmu_event *pmu_event)
{
    struct code rest = pmu_event->code;
    uint64_t event = take_term(pmu_event->pmu, "event", rest.config);
    uint64_t umask = take_term(pmu_event->pmu, "umask", rest.config);
    take_term(pmu_event->pmu, "any", rest.config);
    for (size_t i = 0; !pmu_event->code.unknown && i < pmu_event->class->limit_count; i++) {
        struct limit limit = pmu_event->class->limits[i];
        if ((limit.generic && !limit.events) ||
            (limit.events && ranges_hold(limit.events, event) != 1) ||
            (limit.umasks && ranges_hold(limit.umasks, umask) != 1))
            continue;
        /* A fixed counter has no threshold, edge or inversion. */
        if (rest.config[0] && (limit.counters & GENERAL_COUNTERS))
            limit.counters &= GENERAL_COUNTERS;
        return limit;
    }
    return (struct limit){.counters = GENERAL_COUNTERS};
}

static struct limit limit_of_generic(const struct pmu_class *class,
                                     const struct generic_event *generic)
{
    struct limit limit = {.counters = GENERAL_COUNTERS};
    for (size_t i = 0; i < class->limit_count; i++) {
        const struct limit *line = &class->limits[i];
        if (line->generic && generic_event_named(line->generic) == generic)
            return *line;
        /* The kernel picks a cache event's code, so assume the tightest limit of any event. */
        uint64_t general = line->counters & GENERAL_COUNTERS;
        if (generic->type == PERF_TYPE_HW_CACHE && (general & 1) && general >> 1)
            limit.counters &= general;
    }
    return limit;
}

/* Intel's top-down rules have held since Ice Lake, so they are presumed for an unknown model. */
static void presume_top_down(const struct pmu_event *pmu_event, struct limit *limit)
{
    enum { SLOTS = 0x400, FIRST_SHARE = 0x8000, SHARE_BITS = 0x700 };
    uint64_t config = pmu_event->code.config[0];
    bool is_share = (config & ~(uint64_t)SHARE_BITS) == FIRST_SHARE;
    if (!pmu_event->generic && (is_share || config == SLOTS) && pmu_event->class &&
        pmu_event->class->generic &&
        pmu_read(pmu_event->pmu, pmu_event->pmu->all->arena, "events", "slots"))
        *limit = (struct limit){.leader = is_share ? "slots" : NULL};
}

/* A table's counters hold where no CPU file describes the PMU, and else narrow the file's. */
static uint64_t within_table(const struct pmu_event *pmu_event, uint64_t counters)
{
    const struct pmu_class *class = pmu_event->class;
    uint64_t allowed = pmu_event->counters;
    if (!allowed || !(allowed & GENERAL_COUNTERS) || !class || !class->counters)
        return allowed ? allowed : counters;
    /* The tables are for SMT on. What fits every counter then also fits those that SMT off adds. */
    uint64_t with_smt = (UINT64_C(1) << class->counters) - 1;
    uint64_t narrowed = counters & (allowed | ~GENERAL_COUNTERS);
    return (allowed & with_smt) == with_smt || !narrowed ? counters : narrowed;
}

static enum extra_register extra_register_of(const struct pmu_event *pmu_event)
{
    if (!pmu_event->code.config[1])
        return EXTRA_NONE;
    if (!pmu_event->pmu->core)
        return EXTRA_FILTER;
    switch (pmu_event->code.config[0] & 0xff) {
    case 0x2a:
    case 0x2b:
    case 0xb7:
    case 0xbb:
        return EXTRA_OFFCORE;
    case 0xcd:
    case 0xd0:
        return EXTRA_LATENCY;
    default:
        return EXTRA_FRONTEND;
    }
}

struct requirement requirement_of(const struct catalog *catalog, const struct pmu_event *pmu_event)
{
    uint64_t general = general_counters(catalog, pmu_event);
    struct limit limit = {.counters = GENERAL_COUNTERS};
    if (pmu_event->pmu && pmu_event->class)
        limit = pmu_event->generic ? limit_of_generic(pmu_event->class, pmu_event->generic)
                                   : limit_of_code(pmu_event);
    bool on_intel = pmu_event->pmu && (pmu_event->pmu->core || pmu_event_is_shared(pmu_event)) &&
                    strcmp(catalog->machine->identity.vendor, "GenuineIntel") == 0;
    if (on_intel && pmu_event->pmu->core)
        presume_top_down(pmu_event, &limit);
    return (struct requirement){
        .counters =
            within_table(pmu_event, general ? limit.counters & (general | ~GENERAL_COUNTERS) : 0),
        .pair = limit.pair,
        .extra = on_intel ? extra_register_of(pmu_event) : EXTRA_NONE,
        .extra_value = pmu_event->code.config[1],
        .leader = limit.leader,
    };
}

/*
 * Assigns events to hardware counters. Each need is a mask of the counters that an event may use.
 * This is bipartite matching by augmenting paths: a new need takes a free counter, or makes the
 * holder of one move to another.
 */
struct counter_assignment {
    uint64_t needs[2 * MOST_IN_BATCH + 1];
    size_t count;
    size_t holder[COUNTER_BITS];
    uint64_t taken;
};

/* `tried` has the counters that this search has visited. */
static bool assign(struct counter_assignment *assignment, size_t need, uint64_t *tried)
{
    for (unsigned counter = 0; counter < COUNTER_BITS; counter++) {
        uint64_t bit = UINT64_C(1) << counter;
        if (!(assignment->needs[need] & bit & ~*tried))
            continue;
        *tried |= bit;
        if (!(assignment->taken & bit) || assign(assignment, assignment->holder[counter], tried)) {
            assignment->taken |= bit;
            assignment->holder[counter] = need;
            return true;
        }
    }
    return false;
}

static bool add_need(struct counter_assignment *assignment, uint64_t counters)
{
    uint64_t tried = 0;
    if (!counters)
        return true;
    assignment->needs[assignment->count] = counters;
    return assign(assignment, assignment->count++, &tried);
}

static bool extra_registers_suffice(const struct requirement *requirements, size_t count)
{
    size_t used[EXTRA_FILTER + 1] = {0};
    for (const struct requirement *each = requirements; each < requirements + count; each++) {
        const struct requirement *first = requirements;
        while (first->extra != each->extra || first->extra_value != each->extra_value)
            first++;
        if (each->extra && first == each &&
            ++used[each->extra] > (each->extra == EXTRA_OFFCORE ? 2U : 1U))
            return false;
    }
    return true;
}

bool requirements_fit(const struct catalog *catalog, const struct pmu_event *pmu_event,
                      const struct requirement *requirements, size_t count)
{
    if (count > MOST_IN_BATCH)
        return false;
    struct counter_assignment assignment = {0};
    if (catalog->watchdog && pmu_event->pmu && pmu_event->pmu->core) {
        struct pmu_event watchdog = {pmu_event->pmu, pmu_event->class,
                                     .generic = generic_event_named("cycles")};
        add_need(&assignment, requirement_of(catalog, &watchdog).counters);
    }
    for (size_t i = 0; i < count; i++) {
        /* AMD's large events take two counters. Such CPUs restrict no event, so any two will do. */
        if (!add_need(&assignment, requirements[i].counters) ||
            (requirements[i].pair && !add_need(&assignment, general_counters(catalog, pmu_event))))
            return false;
    }
    return extra_registers_suffice(requirements, count);
}
