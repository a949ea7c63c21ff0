/*
 * Start and stop. An entry with no traits costs a comparison of names, a reading and a clock read
 * at each end. All else is kept off that path, and reached by tail calls, so that the path itself
 * saves no registers.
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
#include "support/error.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define APART __attribute__((noinline))
/* A report may copy the words that book() writes, and can bear to be one call behind. */
#define UNSANITIZED __attribute__((no_sanitize("thread")))
#define INLINE __attribute__((always_inline)) static inline

/*
 * To know how long any thread was inside a region, threads update one shared word (presence.h).
 * That cache line is too costly for short regions, so they stop "watching" after WATCHED_CALLS, and
 * the overlap is estimated. Calls that take LONG_CALL times as long as the markers always watch.
 */
enum { WATCHED_CALLS = 256, LONG_CALL = 128, TIMED_PAIRS = 9 };

/* Calls a function with the usual numbers of counters as constants, so that its loops unroll. */
enum { MOST_UNROLLED = 4 };
#define BY_COUNT(unrolled, otherwise, thread, ...)                                                 \
    (LIKELY((thread)->memo.count == 4) ? unrolled(4, thread, __VA_ARGS__)                          \
     : (thread)->memo.count == 3       ? unrolled(3, thread, __VA_ARGS__)                          \
     : (thread)->memo.count == 2       ? unrolled(2, thread, __VA_ARGS__)                          \
                                       : otherwise(thread, __VA_ARGS__))

INLINE bool read_by_memo(size_t count, struct marker_thread *thread, uint64_t now, uint64_t *words)
{
    /* A copy lets the compiler load two at a time. */
    user_page pages[MOST_UNROLLED];
#pragma GCC unroll 4
    for (size_t i = 0; i != count; i++)
        pages[i] = thread->quick.pages[i];
    words[READING_SPOILT] = 0;
    return user_memo_read(THIS_HARDWARE, &thread->memo, pages, count, now, words);
}

INLINE void push(struct marker_thread *thread, struct ledger_entry *entry)
{
    STORE(entry->depth, 1);
    entry->outer = thread->open;
    thread->open = entry;
}

APART static int watch(const struct marker_thread *thread, struct ledger_entry *entry)
{
    if (presence_enter(&entry_region(thread, entry)->threads, entry->start_tick) == PRESENCE_MOST)
        entry->traits &= ~TRAIT_WATCHED;
    return 0;
}

static void unwatch(const struct marker_thread *thread, struct ledger_entry *entry, uint64_t now)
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

APART static int catch_up_then(int (*marker)(struct marker_thread *, const char *),
                               const char *name)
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

APART static int start_any(struct marker_thread *thread, struct ledger_entry *entry,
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
    return entry->traits & TRAIT_WATCHED ? watch(thread, entry) : 0;
}

/* A plain entry has no trait but perhaps TRAIT_WATCHED. One that has recursed has TRAIT_PENDING. */
INLINE uint32_t other_traits(const struct ledger_entry *entry)
{
    return entry->traits & ~TRAIT_WATCHED;
}

INLINE int start_clock(const struct marker_thread *thread, struct ledger_entry *entry)
{
    entry->start_tick = clock_ticks();
    return LIKELY(!entry->traits) ? 0 : watch(thread, entry);
}

APART static int read_and_start(struct marker_thread *thread, struct ledger_entry *entry)
{
    if (thread->core_paused)
        whole_process_resume_core(thread);
    /* A system call leaves time to fetch the entry that is likely to come next. */
    if (entry->successor && entry->successor != entry)
        entry_prefetch(thread, entry->successor);
    thread_read(thread, entry->start);
    return start_clock(thread, entry);
}

INLINE int start_by_memo(size_t count, struct marker_thread *thread, struct ledger_entry *entry)
{
    uint64_t reading[READING_VALUES + MOST_UNROLLED];
    if (!read_by_memo(count, thread, clock_ticks(), reading))
        return read_and_start(thread, entry);
#pragma GCC unroll 8
    for (size_t i = 0; i != READING_VALUES + count; i++)
        entry->start[i] = reading[i];
    return start_clock(thread, entry);
}

INLINE int start_entry(struct marker_thread *thread, struct ledger_entry *entry)
{
    thread->latest = entry;
    if (!LIKELY(!(other_traits(entry) | entry->depth)))
        return start_any(thread, entry, REGION_OF_THREAD);
    push(thread, entry);
    return BY_COUNT(start_by_memo, read_and_start, thread, entry);
}

APART static int start_by_text(struct marker_thread *thread, const char *name)
{
    struct ledger_entry *entry = thread->latest->successor;
    if (!entry || !entry_is_named(thread, entry, name))
        TRY(entry_get(thread, name, &entry));
    thread->latest->successor = entry;
    return start_entry(thread, entry);
}

/*
 * Programs go through their regions in the same order again and again, so the entry that followed
 * the latest one last time is tried first. docs/performance.md says what that saves.
 */
APART static int start(const char *name, uint64_t epoch)
{
    struct marker_thread *thread = this_thread;
    if (!LIKELY(thread->epoch == epoch))
        return catch_up_then(start_by_text, name);
    struct ledger_entry *entry = thread->latest->successor;
    return LIKELY(entry && entry->literal == name) ? start_entry(thread, entry)
                                                   : start_by_text(thread, name);
}

static void review_watch(const struct marker_thread *thread, struct ledger_entry *entry,
                         uint64_t now, uint64_t ticks)
{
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

APART static int stop_at(struct marker_thread *thread, struct ledger_entry *entry, uint64_t now)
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
    entry_book_group(thread, entry, thread->group, entry->groups_touched, ticks, entry->start,
                     after);
    entry_book_declared(thread, entry);
    entry->groups_touched = 0;
    entry->traits &= ~(TRAIT_PENDING | TRAIT_UNREAD | TRAIT_CHOSEN);
    STORE(entry->last_tick, now);
    STORE(entry->depth, 0);
    review_watch(thread, entry, now, ticks);
    return 0;
}

int marker_start(struct marker_thread *thread, struct ledger_entry *entry)
{
    return start_any(thread, entry, REGION_OF_THREAD);
}

int marker_stop(struct marker_thread *thread, struct ledger_entry *entry)
{
    return stop_at(thread, entry, clock_ticks());
}

/* Two words at a time, which arm64 loads and stores with one instruction. */
INLINE void book_words(uint64_t *sums, uint64_t *last, const uint64_t *before,
                       const uint64_t *after, size_t count)
{
    if (count % 2) {
        sums[count - 1] += after[count - 1] - before[count - 1];
        last[count - 1] = after[count - 1];
    }
#pragma GCC unroll 4
    for (size_t i = 0; i != (count & ~(size_t)1); i += 2) {
        uint64_t first = after[i], second = after[i + 1];
        uint64_t first_sum = sums[i] + first - before[i];
        uint64_t second_sum = sums[i + 1] + second - before[i + 1];
        sums[i] = first_sum;
        sums[i + 1] = second_sum;
        last[i] = first;
        last[i + 1] = second;
    }
}

APART static int book_watch(const struct marker_thread *thread, struct ledger_entry *entry,
                            uint64_t now, uint64_t ticks)
{
    if (entry->traits & TRAIT_WATCHED)
        ADD(entry_active_sums(thread, entry)->watched_ticks, ticks);
    review_watch(thread, entry, now, ticks);
    return 0;
}

/* Books a plain call, and keeps its reading for the whole run. */
INLINE int book(struct marker_thread *thread, struct ledger_entry *entry, uint64_t now,
                const uint64_t *reading, size_t count)
{
    struct region_sums *sums = entry_active_sums(thread, entry);
    uint64_t *whole_run = thread->whole_run, ticks = growth(entry->start_tick, now);
    bool is_brief = ticks <= thread->long_ticks;
    thread->open = entry->outer;
    *whole_run = now - thread->whole_run_origin;
    sums->calls++;
    sums->ticks += ticks;
    entry->last_tick = now;
    entry->depth = 0;
    book_words(sums->words, whole_run + 1, entry->start, reading, count);
    return LIKELY(!entry->traits && is_brief) ? 0 : book_watch(thread, entry, now, ticks);
}

UNSANITIZED APART static int read_and_stop(struct marker_thread *thread, struct ledger_entry *entry,
                                           uint64_t now)
{
    thread_read_at(thread, now, thread->reading);
    return book(thread, entry, now, thread->reading, thread->word_count);
}

INLINE int stop_by_memo(size_t count, struct marker_thread *thread, struct ledger_entry *entry,
                        uint64_t now)
{
    uint64_t reading[READING_VALUES + MOST_UNROLLED];
    return read_by_memo(count, thread, now, reading)
               ? book(thread, entry, now, reading, READING_VALUES + count)
               : read_and_stop(thread, entry, now);
}

/* For the latest of the open entries. */
INLINE int stop_entry(struct marker_thread *thread, struct ledger_entry *entry)
{
    uint64_t now = clock_ticks();
    if (!LIKELY(!other_traits(entry)))
        return stop_at(thread, entry, now);
    return BY_COUNT(stop_by_memo, read_and_stop, thread, entry, now);
}

UNSANITIZED APART static int stop_by_text(struct marker_thread *thread, const char *name)
{
    if (thread->open && entry_is_named(thread, thread->open, name))
        return stop_entry(thread, thread->open);
    uint64_t now = clock_ticks();
    struct ledger_entry *entry;
    TRY(entry_get(thread, name, &entry));
    return stop_at(thread, entry, now);
}

UNSANITIZED APART static int stop(const char *name, uint64_t epoch)
{
    struct marker_thread *thread = this_thread;
    if (!LIKELY(thread->epoch == epoch))
        return catch_up_then(stop_by_text, name);
    struct ledger_entry *entry = thread->open;
    return LIKELY(entry && entry->literal == name) ? stop_entry(thread, entry)
                                                   : stop_by_text(thread, name);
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

static uint64_t time_pair(struct marker_thread *thread, const char *name)
{
    struct ledger_entry *latest = thread->latest;
    thread->latest = thread->trial->successor = thread->trial;
    uint64_t before = clock_ticks();
    start(name, thread->epoch);
    stop(name, thread->epoch);
    uint64_t ticks = growth(before, clock_ticks());
    thread->trial->successor = NULL;
    thread->latest = latest;
    return ticks;
}

void marker_rehearse(struct marker_thread *thread)
{
    uint64_t *known = &thread->ledger->groups[thread->group].pair_ticks;
    /* One name is known by its text, and the other by its address. */
    uint64_t least = time_pair(thread, "");
    for (int i = LOAD(*known) ? 1 : TIMED_PAIRS; i > 0; i--) {
        uint64_t ticks = time_pair(thread, thread->trial->literal);
        least = ticks < least ? ticks : least;
    }
    if (!LOAD(*known))
        STORE(*known, least ? least : 1);
    thread->long_ticks = LONG_CALL * LOAD(*known);
}
