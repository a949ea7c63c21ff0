/*
 * Start and stop. An entry with no traits costs a string comparison, a reading and a clock read at
 * each end; all else is kept off that path.
 */
#include "regions/marker.h"

#include <sched.h>
#include <sys/single_threaded.h>

#include <corewise/marker.h>

#include "regions/entry.h"
#include "regions/nesting.h"
#include "regions/presence.h"
#include "regions/sampling.h"
#include "regions/trail.h"
#include "regions/units.h"
#include "regions/whole_process.h"
#include "sources/user_read.h"
#include "support/error.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RARE __attribute__((noinline))
#define INLINE __attribute__((always_inline)) static inline

/*
 * To know how long any thread was inside a region, threads update one shared word (presence.h).
 * That cache line is too costly for short regions, so they stop "watching" after WATCHED_CALLS, and
 * the overlap is estimated. Calls that take LONG_CALL times as long as the markers always watch.
 */
enum { WATCHED_CALLS = 256, LONG_CALL = 128, TIMED_PAIRS = 9 };

/* Calls a function with the thread's page_count as a constant, so that its loops unroll. */
#define WITH_PAGE_COUNT(thread, function, ...)                                                     \
    ((thread)->quick.page_count == 4   ? function(4, thread, __VA_ARGS__)                          \
     : (thread)->quick.page_count == 0 ? false                                                     \
     : (thread)->quick.page_count == 2 ? function(2, thread, __VA_ARGS__)                          \
     : (thread)->quick.page_count == 3                                                             \
         ? function(3, thread, __VA_ARGS__)                                                        \
         : function((thread)->quick.page_count, thread, __VA_ARGS__))

INLINE bool read_directly(size_t page_count, const struct marker_thread *thread, uint64_t *words)
{
    words[READING_SPOILT] = 0;
    return user_read(thread->quick.pages, page_count, words);
}

/* Books the thread's reading, and keeps it for the whole run, two words at a time. */
__attribute__((no_sanitize("thread"))) static inline void
book_words(const struct marker_thread *thread, struct ledger_entry *entry, size_t count)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
    pair *restrict sums = (pair *)entry_active_sums(thread, entry)->words;
    pair *restrict last = (pair *)(thread->whole_run + 1);
    const pair *before = (const pair *)entry->start, *after = (const pair *)thread->reading;
#pragma GCC unroll 4
    for (size_t i = 0; i != count / 2; i++) {
        pair words = after[i], sum = sums[i] + words - before[i];
        last[i] = words;
        sums[i] = sum;
    }
}

INLINE bool book_directly(size_t page_count, const struct marker_thread *thread,
                          struct ledger_entry *entry)
{
    if (!LIKELY(read_directly(page_count, thread, thread->reading)))
        return false;
    book_words(thread, entry, lone_batch_words(page_count));
    return true;
}

INLINE void push(struct marker_thread *thread, struct ledger_entry *entry)
{
    STORE(entry->depth, 1);
    entry->outer = thread->open;
    thread->open = entry;
}

INLINE void watch(const struct marker_thread *thread, struct ledger_entry *entry)
{
    if (presence_enter(&entry_region(thread, entry)->threads, entry->start_tick) == PRESENCE_MOST)
        entry->traits &= ~TRAIT_WATCHED;
}

INLINE void unwatch(const struct marker_thread *thread, struct ledger_entry *entry, uint64_t now)
{
    struct region_sums *sums = entry_active_sums(thread, entry);
    uint64_t ticks;
    presence_leave(&entry_region(thread, entry)->threads, now, &ticks);
    ADD(sums->presence_ticks, ticks);
    if (entry->cpu < 0 || now - entry->start_tick > thread->long_ticks)
        STORE(entry->cpu, sched_getcpu());
    bool is_alone = __libc_single_threaded && LOAD(thread->ledger->process_count) == 1;
    if ((is_alone || sums->calls >= WATCHED_CALLS) &&
        sums->ticks < sums->calls * thread->long_ticks)
        entry->traits &= ~TRAIT_WATCHED;
}

int thread_get(struct marker_thread **thread)
{
    uint64_t epoch = LOAD(session_epoch);
    *thread = this_thread->epoch == epoch ? this_thread : NULL;
    if (*thread || !epoch)
        return 0;
    session_lock();
    int is_new = thread_make_ready(thread);
    session_unlock();
    if (*thread && is_new > 0)
        marker_rehearse(*thread);
    return is_new < 0 ? is_new : 0;
}

RARE static int catch_up_then(int (*marker)(struct marker_thread *, const char *), const char *name)
{
    struct marker_thread *thread;
    TRY(thread_get(&thread));
    return thread ? marker(thread, name) : 0;
}

static int settle_kind(struct marker_thread *thread, struct ledger_entry *entry,
                       enum region_kind kind)
{
    uint32_t known = REGION_UNUSED;
    __atomic_compare_exchange_n(&entry_region(thread, entry)->kind, &known, kind, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (known != REGION_UNUSED && known != kind)
        return entry_misused(thread, entry, MISUSE_KIND);
    __atomic_fetch_add(&entry_region(thread, entry)->starters, 1, __ATOMIC_RELAXED);
    entry->traits &= ~TRAIT_NEW;
    entry->traits |= kind == REGION_OF_PROCESS ? TRAIT_PROCESS : 0;
    STORE(entry->parent, thread->open ? thread->open->region : 0);
    STORE(entry->first_tick, clock_ticks());
    return 0;
}

RARE static int start_any(struct marker_thread *thread, struct ledger_entry *entry,
                          enum region_kind kind)
{
    bool of_process = kind == REGION_OF_PROCESS;
    if (entry->traits & TRAIT_NEW)
        TRY(settle_kind(thread, entry, kind));
    if (!(entry->traits & TRAIT_PROCESS) == of_process)
        return entry_misused(thread, entry, MISUSE_KIND);
    if (entry->depth)
        return nesting_start(thread, entry);
    if (entry->traits & TRAIT_SAMPLED && !of_process)
        sampling_choose(thread, entry);
    if (of_process)
        TRY(whole_process_start(thread, entry));
    else if (thread->core_paused)
        whole_process_resume_core(thread);
    push(thread, entry);
    if (entry->traits & TRAIT_TRAILED)
        trail_add(thread->trail, entry->region);
    /* The units' stretch lies within the region's time, so that their rates are not overstated. */
    if (entry->traits & TRAIT_UNITS) {
        entry->start_tick = clock_ticks();
        units_enter(thread->session, entry, of_process ? ALL_UNITS : sched_getcpu());
    }
    if (!(entry->traits & (TRAIT_UNREAD | TRAIT_PROCESS)))
        thread_read(thread, entry->start);
    if (!(entry->traits & TRAIT_UNITS))
        entry->start_tick = clock_ticks();
    if (entry->traits & TRAIT_WATCHED)
        watch(thread, entry);
    return 0;
}

INLINE bool is_plain(const struct marker_thread *thread, const struct ledger_entry *entry)
{
    return LIKELY(!((entry->traits & ~TRAIT_WATCHED) | entry->depth | thread->core_paused));
}

INLINE int start_clock(const struct marker_thread *thread, struct ledger_entry *entry)
{
    entry->start_tick = clock_ticks();
    if (entry->traits)
        watch(thread, entry);
    return 0;
}

/* Until the order repeats, nothing is expected: a wrong guess costs a cache miss. */
static void learn_order(struct marker_thread *thread, struct ledger_entry *entry)
{
    thread->expected = thread->latest->successor == entry ? entry->successor : NULL;
    thread->latest = thread->latest->successor = entry;
}

/* A system call leaves time to fetch the entry, so the reading is taken before looking at it. */
static struct ledger_entry *read_while_fetching(struct marker_thread *thread, const char *name)
{
    struct ledger_entry *entry = entry_guess(thread, name);
    if (!entry)
        return NULL;
    thread_read_by_call(thread, clock_ticks(), thread->reading);
    thread->looks_first = entry->traits & (TRAIT_SAMPLED | TRAIT_UNITS);
    if (!entry_is_named(thread, entry, name) || !is_plain(thread, entry))
        return NULL;
    memcpy(entry->start, thread->reading, thread->word_count * sizeof *entry->start);
    return entry;
}

RARE static int start_unforeseen(struct marker_thread *thread, const char *name)
{
    bool reads_first = name && !thread->quick.pages && !thread->looks_first;
    struct ledger_entry *entry = reads_first ? read_while_fetching(thread, name) : NULL;
    if (entry) {
        learn_order(thread, entry);
        push(thread, entry);
        return start_clock(thread, entry);
    }
    TRY(entry_get(thread, name, &entry));
    learn_order(thread, entry);
    return start_any(thread, entry, REGION_OF_THREAD);
}

/* Programs go through their regions in the same order again and again, which saves the look-up. */
__attribute__((noinline)) static int start(const char *name, uint64_t epoch)
{
    struct marker_thread *thread = this_thread;
    if (!LIKELY(thread->epoch == epoch))
        return catch_up_then(start_unforeseen, name);
    struct ledger_entry *entry = thread->expected;
    if (!LIKELY(entry && entry_is_named(thread, entry, name)))
        return start_unforeseen(thread, name);
    thread->latest = entry;
    thread->expected = entry->successor;
    if (entry->successor != entry)
        entry_prefetch(thread, entry->successor);
    if (!is_plain(thread, entry))
        return start_any(thread, entry, REGION_OF_THREAD);
    push(thread, entry);
    if (!WITH_PAGE_COUNT(thread, read_directly, entry->start))
        thread_read_by_call(thread, clock_ticks(), entry->start);
    return start_clock(thread, entry);
}

INLINE void finish(const struct marker_thread *thread, struct ledger_entry *entry, uint64_t now,
                   uint64_t ticks)
{
    STORE(entry->last_tick, now);
    STORE(entry->depth, 0);
    if (entry->traits & TRAIT_WATCHED)
        unwatch(thread, entry, now);
    else if (ticks > thread->long_ticks)
        entry->traits |= TRAIT_WATCHED;
}

/* What the whole run has if the process dies before its next stop. */
static void keep_for_whole_run(const struct marker_thread *thread, uint64_t now)
{
    STORE(*thread->whole_run, now - thread->whole_run_origin);
    for (size_t i = 0; i < thread->word_count; i++)
        STORE(thread->whole_run[1 + i], thread->reading[i]);
}

static uint32_t innermost_trailed(const struct marker_thread *thread)
{
    for (const struct ledger_entry *entry = thread->open; entry; entry = entry->outer)
        if (entry->traits & TRAIT_TRAILED)
            return entry->region;
    return 0;
}

static int stop_at(struct marker_thread *thread, struct ledger_entry *entry, uint64_t now)
{
    if (!entry->depth || nesting_stop_is_foreign(thread, entry))
        return entry_misused(thread, entry, MISUSE_STOP);
    if (entry->depth > 1) {
        nesting_stop(thread, entry);
        return 0;
    }
    nesting_take_back(thread, entry);
    entry_unlink(thread, entry);
    if (entry->traits & TRAIT_TRAILED)
        trail_add(thread->trail, innermost_trailed(thread));
    if (!(entry->traits & (TRAIT_UNREAD | TRAIT_PROCESS))) {
        thread_read(thread, thread->reading);
        keep_for_whole_run(thread, now);
    }
    if (entry->traits & TRAIT_UNITS) {
        units_leave(thread->session, entry, true, thread->unit_scratch);
        now = clock_ticks();
    }
    const uint64_t *after =
        entry->traits & TRAIT_PROCESS ? whole_process_stop(thread, entry) : thread->reading;
    uint64_t ticks = growth(entry->start_tick, now);
    entry_book_part(thread, entry, thread->group, entry->groups_touched, ticks, entry->start,
                    after);
    entry_book_declared(thread, entry);
    entry->groups_touched = 0;
    entry->traits &= ~(TRAIT_PENDING | TRAIT_UNREAD | TRAIT_CHOSEN);
    finish(thread, entry, now, ticks);
    return 0;
}

RARE static int stop_any(struct marker_thread *thread, const char *name)
{
    uint64_t now = clock_ticks();
    struct ledger_entry *entry = thread->open;
    if (!entry || !entry_is_named(thread, entry, name))
        TRY(entry_get(thread, name, &entry));
    return stop_at(thread, entry, now);
}

int marker_start(struct marker_thread *thread, struct ledger_entry *entry)
{
    return start_any(thread, entry, REGION_OF_THREAD);
}

int marker_stop(struct marker_thread *thread, struct ledger_entry *entry)
{
    return stop_at(thread, entry, clock_ticks());
}

__attribute__((noinline)) static int stop(const char *name, uint64_t epoch)
{
    struct marker_thread *thread = this_thread;
    if (!LIKELY(thread->epoch == epoch))
        return catch_up_then(stop_any, name);
    struct ledger_entry *entry = thread->open;
    if (!LIKELY(entry && entry_is_named(thread, entry, name) &&
                !((entry->traits & ~TRAIT_WATCHED) | (entry->depth - 1))))
        return stop_any(thread, name);
    uint64_t now = clock_ticks();
    if (!WITH_PAGE_COUNT(thread, book_directly, entry)) {
        thread_read_by_call(thread, now, thread->reading);
        book_words(thread, entry, thread->word_count);
    }
    struct region_sums *sums = entry_active_sums(thread, entry);
    uint64_t ticks = growth(entry->start_tick, now);
    STORE(*thread->whole_run, now - thread->whole_run_origin);
    ADD(sums->calls, 1);
    ADD(sums->ticks, ticks);
    if (entry->traits)
        ADD(sums->watched_ticks, ticks);
    thread->open = entry->outer;
    finish(thread, entry, now, ticks);
    return 0;
}

int cw_region_start(const char *name)
{
    uint64_t epoch = LOAD(session_epoch);
    return epoch ? start(name, epoch) : 0;
}

int cw_region_stop(const char *name)
{
    uint64_t epoch = LOAD(session_epoch);
    return epoch ? stop(name, epoch) : 0;
}

static int start_for_process(struct marker_thread *thread, const char *name)
{
    struct ledger_entry *entry;
    TRY(entry_get(thread, name, &entry));
    return start_any(thread, entry, REGION_OF_PROCESS);
}

int cw_region_start_process(const char *name)
{
    return catch_up_then(start_for_process, name);
}

static uint64_t time_pair(struct marker_thread *thread)
{
    uint64_t before = clock_ticks();
    thread->expected = thread->trial->successor = thread->trial;
    start("", thread->epoch);
    stop("", thread->epoch);
    return growth(before, clock_ticks());
}

void marker_rehearse(struct marker_thread *thread)
{
    uint64_t *known = &thread->ledger->groups[thread->group].pair_ticks;
    struct ledger_entry *latest = thread->latest;
    uint64_t least = time_pair(thread);
    if (!LOAD(*known)) {
        for (int i = 0; i < TIMED_PAIRS; i++) {
            uint64_t ticks = time_pair(thread);
            least = ticks < least ? ticks : least;
        }
        STORE(*known, least ? least : 1);
    }
    thread->long_ticks = LONG_CALL * LOAD(*known);
    thread->expected = thread->trial->successor = NULL;
    thread->latest = latest;
}
