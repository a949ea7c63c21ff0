#include "regions/automatic.h"

#include <dlfcn.h>
#include <sys/param.h>

#include "regions/entry.h"
#include "regions/marker.h"
#include "regions/sampling.h"

/* After so many calls, a region's period is set so that its readings take 1/300 of the time. */
enum { JUDGED_CALLS = 256, TIME_FOR_A_READING = 300, LONGEST_PERIOD = 1 << 12 };

static uint32_t number_of(struct automatic_region *region)
{
    static uint32_t latest;
    uint32_t known = LOAD(region->number);
    if (known)
        return known;
    uint32_t number = __atomic_add_fetch(&latest, 1, __ATOMIC_RELAXED);
    return __atomic_compare_exchange_n(&region->number, &known, number, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED)
               ? number
               : known;
}

static bool make_room(struct marker_thread *thread, uint32_t number)
{
    size_t count = 2 * (size_t)number + 64;
    thread_step_aside(thread);
    struct ledger_entry **larger = ARENA_NEW(&thread->arena, struct ledger_entry *, count);
    for (size_t i = 0; larger && i < count; i++)
        STORE(larger[i], i < thread->automatic_count ? thread->automatic[i] : NULL);
    thread_step_back(thread);
    if (!larger)
        return false;
    thread->automatic = larger;
    thread->automatic_count = count;
    return true;
}

__attribute__((noinline)) static struct ledger_entry *add_entry(struct marker_thread *thread,
                                                                struct automatic_region *region)
{
    uint32_t number = number_of(region);
    struct ledger_entry *entry;
    if ((number >= thread->automatic_count && !make_room(thread, number)) ||
        entry_get_of(thread, region->name, region->origin, &entry) < 0)
        return NULL;
    /* A unit takes long to read, and what a socket does during one rank's call tells nothing. */
    if (region->origin == ORIGIN_MPI || region->origin == ORIGIN_MPI_START_UP)
        entry->traits &= ~TRAIT_UNITS;
    return thread->automatic[number] = entry;
}

/* NULL while measuring is off, or if there is no room. */
static inline struct ledger_entry *entry_for(struct automatic_region *region,
                                             struct marker_thread **thread)
{
    *thread = this_thread;
    if ((*thread)->epoch != LOAD(session_epoch) && (thread_get(thread) < 0 || !*thread))
        return NULL;
    uint32_t number = LOAD(region->number);
    struct ledger_entry *entry =
        number < (*thread)->automatic_count ? (*thread)->automatic[number] : NULL;
    return entry ? entry : add_entry(*thread, region);
}

static void start_region(struct automatic_region *region, bool is_resumed)
{
    struct marker_thread *thread;
    struct ledger_entry *entry = entry_for(region, &thread);
    if (!entry)
        return;
    ADD(entry_active_sums(thread, entry)->resumed_calls, is_resumed);
    thread->is_in_team |= region->origin == ORIGIN_OPENMP;
    marker_start(thread, entry);
}

__attribute__((noinline)) static void thin_out(struct marker_thread *thread,
                                               struct ledger_entry *entry)
{
    uint64_t ticks = growth(MAX(entry->first_tick, entry->judged_tick), entry->last_tick);
    uint64_t wanted_ticks =
        LOAD(thread->ledger->groups[thread->group].pair_ticks) * JUDGED_CALLS * TIME_FOR_A_READING;
    uint32_t period = 1;
    while (period < LONGEST_PERIOD && period * ticks < wanted_ticks)
        period *= 2;
    entry->judged_tick = entry->last_tick;
    /* A new period starts a new choice, so the old one must have had its turn. */
    if (period == MAX(entry->period, 1) || entry->countdown)
        return;
    bool allocates = !entry->samples;
    if (allocates)
        thread_step_aside(thread);
    if (sampling_set_period(thread, entry, period) >= 0)
        entry->traits &= ~TRAIT_UNITS;
    if (allocates)
        thread_step_back(thread);
}

static void stop_region(struct automatic_region *region)
{
    struct marker_thread *thread;
    struct ledger_entry *entry = entry_for(region, &thread);
    /* The child of a fork starts with no region open. */
    if (!entry || !entry->depth)
        return;
    marker_stop(thread, entry);
    if (region->origin == ORIGIN_OPENMP)
        thread->is_in_team = false;
    else if (region->origin == ORIGIN_MPI && thread->is_in_team)
        ADD(thread->record->mpi_in_team_ticks, growth(entry->start_tick, entry->last_tick));
    if (entry_active_sums(thread, entry)->calls % JUDGED_CALLS == 0 && !entry->depth)
        thin_out(thread, entry);
}

static void end_team(struct automatic_region *region, uint64_t start_tick, unsigned size)
{
    uint64_t now = clock_ticks();
    struct marker_thread *thread;
    struct ledger_entry *entry = entry_for(region, &thread);
    if (!entry)
        return;
    ADD(entry_active_sums(thread, entry)->team_ticks, growth(start_tick, now));
    ADD(entry_active_sums(thread, entry)->offered_ticks, size * growth(start_tick, now));
    STORE(thread->record->largest_team, MAX(thread->record->largest_team, size));
}

/*
 * Some programs poll millions of times a second, and reading the clock would double their time. A
 * poll does not wait, so the calls that were not timed are taken to be like the last that was.
 */
static unsigned add_unmarked(struct automatic_region *region, unsigned calls)
{
    enum { UNMARKED_CALLS = 127, FIRST_CALLS = 1 << 14, FREQUENT_NS = 3000 };
    uint64_t before = clock_ticks(), now = clock_ticks();
    struct marker_thread *thread;
    struct ledger_entry *entry = entry_for(region, &thread);
    if (!entry)
        return 0;
    struct region_sums *sums = entry_active_sums(thread, entry);
    uint64_t since = growth(entry->polled_tick, now);
    uint64_t each = growth(now - before, growth(entry->start_tick, entry->last_tick));
    uint64_t ticks = MIN(calls * each, growth(entry->last_tick - entry->start_tick, since));
    entry->polled_tick = now;
    ADD(sums->calls, calls);
    ADD(sums->unread_calls, calls);
    ADD(sums->ticks, ticks);
    ADD(sums->unread_ticks, ticks);
    ADD(sums->guessed_ticks, ticks);
    ADD(thread->record->mpi_in_team_ticks, thread->is_in_team ? ticks : 0);
    bool is_frequent = since < (calls + 1) * clock_ticks_within(FREQUENT_NS);
    return is_frequent && entry->samples && sums->calls > FIRST_CALLS ? UNMARKED_CALLS : 0;
}

static void meet_obstacle(enum obstacle obstacle, const char *culprit)
{
    session_lock();
    char *kept = session_current ? session_current->map.ledger->culprits[obstacle] : NULL;
    if (kept && !*kept)
        memcpy(kept, culprit, strnlen(culprit, CULPRIT_SIZE - 1));
    session_unlock();
}

void automatic_offer_calls(void)
{
    static const struct adapter_calls calls = {start_region, stop_region, end_team, add_unmarked,
                                               meet_obstacle};
    adapter_calls_setter *set = (adapter_calls_setter *)dlsym(RTLD_DEFAULT, ADAPTER_CALLS_SETTER);
    if (set)
        set(&calls);
}
