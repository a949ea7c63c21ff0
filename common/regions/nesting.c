#include "regions/nesting.h"

#include <string.h>

#include "regions/entry.h"
#include "regions/process_sum.h"
#include "regions/units.h"
#include "support/error.h"

/* Frames are reused in a circle, since a forgotten stop never gives its frame back. */
enum { FRAME_COUNT = 64 };

/* What is needed to end one call. */
struct call_frame {
    uint32_t depth; /* of that call; 0 once the frame is of no use */
    uint64_t start_tick;
    uint64_t booked_calls, booked_ticks, lost_calls; /* as the entry's sums were at its start */
    uint64_t *booked, *start;
};

struct nesting {
    struct call_frame outermost, inner[FRAME_COUNT];
};

static int allocate(struct marker_thread *thread, struct ledger_entry *entry)
{
    size_t count = thread->session->layout.most_group_words;
    struct nesting *nesting = ARENA_NEW(&thread->arena, struct nesting, 1);
    uint64_t *words = ARENA_NEW(&thread->arena, uint64_t, (2 * FRAME_COUNT + 1) * count);
    if (!nesting || !words)
        return error_no_memory();
    /* Written once now, so that no marker takes a page fault on them. */
    explicit_bzero(words, (2 * FRAME_COUNT + 1) * count * sizeof *words);
    nesting->outermost.booked = words;
    for (size_t i = 0; i < FRAME_COUNT; i++)
        nesting->inner[i] = (struct call_frame){.booked = words + (2 * i + 1) * count,
                                                .start = words + (2 * i + 2) * count};
    entry->nesting = nesting;
    return 0;
}

static void remember_sums(const struct marker_thread *thread, const struct ledger_entry *entry,
                          struct call_frame *frame, uint32_t depth)
{
    const struct region_sums *sums = entry_active_sums(thread, entry);
    frame->depth = depth;
    frame->booked_calls = sums->calls;
    frame->booked_ticks = sums->ticks;
    frame->lost_calls = sums->lost_calls;
    memcpy(frame->booked, sums->words, thread->word_count * sizeof *frame->booked);
}

static void restore_sums(const struct marker_thread *thread, const struct ledger_entry *entry,
                         struct call_frame *frame)
{
    struct region_sums *sums = entry_active_sums(thread, entry);
    frame->depth = 0;
    STORE(sums->ticks, frame->booked_ticks);
    STORE(sums->lost_calls, frame->lost_calls);
    for (size_t i = 0; i < thread->word_count; i++)
        STORE(sums->words[i], frame->booked[i]);
}

/* The reading leaves out the library's own work so far, as a start reading of an entry does. */
static void read_for_frame(struct marker_thread *thread, const struct ledger_entry *entry,
                           uint64_t *words)
{
    if (entry->traits & TRAIT_PROCESS) {
        session_lock();
        if (thread->session == session_current)
            process_sum_read(thread->session, thread->group, words);
        session_unlock();
    } else {
        thread_read(thread, words);
    }
    for (size_t i = 0; i < thread->word_count; i++)
        words[i] -= thread->aside_sums[i];
}

int nesting_start(struct marker_thread *thread, struct ledger_entry *entry)
{
    if (!entry->nesting) {
        thread_step_aside(thread);
        int status = allocate(thread, entry);
        thread_step_back(thread);
        TRY(status);
    }
    struct nesting *nesting = entry->nesting;
    if (!nesting->outermost.depth)
        remember_sums(thread, entry, &nesting->outermost, 1);
    entry->traits |= TRAIT_PENDING;
    STORE(entry->depth, entry->depth + 1);
    struct call_frame *frame = &nesting->inner[entry->depth % FRAME_COUNT];
    remember_sums(thread, entry, frame, entry->depth);
    if (entry->traits & TRAIT_UNITS)
        units_enter(thread->session, entry, entry->unit_cpu);
    read_for_frame(thread, entry, frame->start);
    frame->start_tick = clock_ticks();
    return 0;
}

void nesting_stop(struct marker_thread *thread, struct ledger_entry *entry)
{
    struct call_frame *frame = &entry->nesting->inner[entry->depth % FRAME_COUNT];
    struct region_sums *sums = entry_active_sums(thread, entry);
    uint64_t now = clock_ticks();
    if (frame->depth == entry->depth) {
        read_for_frame(thread, entry, thread->reading);
        restore_sums(thread, entry, frame);
        add_difference(sums->words, frame->start, thread->reading, thread->word_count);
        ADD(sums->ticks, growth(frame->start_tick, now));
    } else if (entry->nesting->outermost.depth) {
        ADD(sums->lost_calls, 1);
    }
    if (entry->traits & TRAIT_UNITS)
        units_leave(thread->session, entry, true, thread->unit_scratch);
    ADD(sums->calls, 1);
    entry_book_declared(thread, entry);
    STORE(entry->last_tick, now);
    STORE(entry->depth, entry->depth - 1);
}

void nesting_take_back(const struct marker_thread *thread, struct ledger_entry *entry)
{
    struct nesting *nesting = entry->nesting;
    if (!nesting || !nesting->outermost.depth)
        return;
    restore_sums(thread, entry, &nesting->outermost);
    for (size_t i = 0; entry->depth > 1 && i < FRAME_COUNT; i++)
        nesting->inner[i].depth = 0;
}

/* The first such stop finds nothing open, and shows that this region's calls change threads. */
bool nesting_stop_is_foreign(const struct marker_thread *thread, const struct ledger_entry *entry)
{
    const struct ledger_region *region = entry_region(thread, entry);
    const struct nesting *nesting = entry->nesting;
    if (!nesting || !nesting->outermost.depth || !LOAD(region->misuses[MISUSE_STOP]) ||
        LOAD(region->starters) < 2)
        return false;
    const struct call_frame *frame =
        entry->depth == 1 ? &nesting->outermost : &nesting->inner[entry->depth % FRAME_COUNT];
    return frame->depth != entry->depth ||
           frame->booked_calls != entry_active_sums(thread, entry)->calls;
}
