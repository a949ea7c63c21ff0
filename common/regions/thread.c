#include "regions/thread.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "regions/entry.h"
#include "regions/nesting.h"
#include "regions/presence.h"
#include "regions/process_sum.h"
#include "regions/units.h"
#include "regions/whole_process.h"
#include "support/error.h"

static struct marker_thread no_thread = {.epoch = UINT64_MAX};
_Thread_local struct marker_thread *this_thread = &no_thread;

static pthread_key_t ending_key;

/* Threads start where their creator was pinned, so one that finds its CPU taken moves on. */
static void pin_to_free_cpu(struct marker_thread *thread)
{
    const struct thread_pinning *pinning = &thread->session->pinning;
    unsigned here = (unsigned)sched_getcpu();
    size_t best = NO_INDEX;
    unsigned least = UINT_MAX;
    for (size_t i = 0; i < pinning->cpus.count; i++) {
        unsigned cpu = pinning->cpus.cpus[i], effort = 2 * pinning->occupants[i] + (cpu != here);
        if (effort < least && (cpu == here || idset_has(&pinning->targets, cpu))) {
            least = effort;
            best = i;
        }
    }
    struct idset mask = {0};
    if (best == NO_INDEX || idset_add(&thread->arena, &mask, pinning->cpus.cpus[best]) < 0 ||
        idset_set_affinity(&mask, 0) < 0)
        return;
    pinning->occupants[best]++;
    thread->place = (int)best;
}

static void thread_free(struct marker_thread *thread)
{
    struct session *session = thread->session;
    if (thread->next)
        thread->next->previous = thread->previous;
    if (thread->previous)
        thread->previous->next = thread->next;
    else if (session->threads == thread)
        session->threads = thread->next;
    if (thread->place >= 0)
        session->pinning.occupants[thread->place]--;
    counter_set_close(&thread->set);
    free(thread->table.slots);
    arena_release(&thread->arena);
    free(thread);
    session_release(session);
}

static void use_group(struct marker_thread *thread, uint64_t now)
{
    const struct session *session = thread->session;
    size_t group = thread->group = session->group;
    STORE(thread->record->group, (uint8_t)group);
    thread->epoch = LOAD(session_epoch);
    thread->quick = counter_set_quick_read(&thread->set, group);
    thread->memo.count = 0;
    thread->word_count = session->layout.groups[group].word_count;
    thread->sums_offset = entry_sums_offset(&session->layout, group);
    thread->origin = now - session_group_ticks(session, group, now);
    thread->whole_run = thread_whole_run(&session->layout, thread->record, group);
    thread->whole_run_origin = thread->origin + thread->marks[group].joined_ticks;
}

static int allocate_buffers(struct marker_thread *thread, const struct layout *layout)
{
    size_t count = 3 * layout->most_group_words + 2 * layout->group_words + layout->unit_words;
    uint64_t *words = ARENA_NEW(&thread->arena, uint64_t, count);
    thread->marks = ARENA_NEW(&thread->arena, struct group_mark, layout->group_count);
    if (!words || !thread->marks)
        return error_no_memory();
    /* Written once now, so that no marker takes a page fault on them. */
    explicit_bzero(words, count * sizeof *words);
    thread->reading = words;
    thread->aside = thread->reading + layout->most_group_words;
    thread->aside_sums = thread->aside + layout->most_group_words;
    thread->base = thread->aside_sums + layout->most_group_words;
    thread->process_base = thread->base + layout->group_words;
    thread->unit_scratch = thread->process_base + layout->group_words;
    thread->entry_size = entry_sums_offset(layout, layout->group_count);
    return 0;
}

static int start_counting(struct marker_thread *thread)
{
    struct session *session = thread->session;
    TRY(allocate_buffers(thread, &session->layout));
    int status =
        session_open_counters(session, &thread->set, (struct target){.task = CALLING_THREAD});
    if (status < 0) {
        counter_set_close(&thread->set);
        thread->set.layout = NULL;
        return status;
    }
    uint64_t now = clock_ticks();
    for (size_t group = 0; group < session->layout.group_count; group++) {
        uint64_t ticks = session_group_ticks(session, group, now);
        thread->marks[group] = (struct group_mark){ticks, ticks};
    }
    thread->group = session->group;
    whole_process_welcome(thread);
    return 0;
}

static int add_record(struct marker_thread *thread)
{
    if (!(thread->record = session_new_record(thread->session)))
        return -ENOSPC;
    thread->number = thread->session->record_count++;
    return 0;
}

static void end_thread(void *unused)
{
    (void)unused;
    session_lock();
    thread_drop_own();
    session_unlock();
}

static void create_ending_key(void)
{
    pthread_key_create(&ending_key, end_thread);
}

static int join_process(struct session *session)
{
    session->process = __atomic_fetch_add(&session->map.ledger->process_count, 1, __ATOMIC_RELAXED);
    TRY(whole_process_open(session));
    session->joined = true;
    session_use_group(session, true, clock_ticks());
    return 0;
}

/* Gives the caller its state in the current session, which must exist. */
static int join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct session *session = session_current;
    if (this_thread->session == session)
        return 0;
    thread_drop_own();
    pthread_once(&once, create_ending_key);
    if (!session->joined)
        TRY(join_process(session));
    struct marker_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return error_no_memory();
    *thread = (struct marker_thread){.epoch = no_thread.epoch,
                                     .session = session,
                                     .ledger = session->map.ledger,
                                     .id = gettid(),
                                     .handle = pthread_self(),
                                     .place = -1};
    session->references++;
    if ((thread->next = session->threads))
        thread->next->previous = thread;
    session->threads = this_thread = thread;
    pthread_setspecific(ending_key, thread);
    return 0;
}

/* A thread that may leave the chosen CPUs often pins itself to one before its first marker. */
void thread_begin(void)
{
    session_lock();
    if (session_current && session_covers_thread(session_current, CALLING_THREAD) && join() >= 0)
        start_counting(this_thread);
    session_unlock();
}

bool thread_begin_main(void)
{
    session_lock();
    bool may_count = !session_current || session_covers_thread(session_current, CALLING_THREAD);
    if (!may_count && join() >= 0 && !this_thread->record)
        add_record(this_thread);
    session_unlock();
    return may_count;
}

static int prepare_for_markers(struct marker_thread *thread)
{
    struct session *session = thread->session;
    if (session->pinning.cpus.count && thread->place < 0)
        pin_to_free_cpu(thread);
    if (!thread->set.layout) {
        thread->is_late = thread->id != getpid() || thread->record;
        TRY(start_counting(thread));
    }
    if (!thread->record)
        TRY(add_record(thread));
    STORE(thread->record->is_late, thread->is_late);
    TRY(entries_set_up(thread));
    /* What it has counted so far moves from the remainder to its own record. */
    if (session->whole.remainder)
        process_sum_publish(session);
    return 0;
}

int thread_make_ready(struct marker_thread **thread)
{
    if (!session_current) {
        thread_drop_own();
        return 0;
    }
    TRY(join());
    bool is_new = !this_thread->trial;
    if (is_new)
        TRY(prepare_for_markers(this_thread));
    thread_catch_up(*thread = this_thread, false);
    return is_new;
}

/* One group as a thread finds it when it catches up. */
struct group_turn {
    size_t group;
    uint64_t now, ticks; /* the group's time */
    uint64_t *base, *reading;
};

static uint64_t ticks_of(const struct marker_thread *thread, const struct ledger_entry *entry,
                         const struct group_turn *turn)
{
    return growth(turn->group == thread->group ? entry->start_tick - thread->origin
                                               : thread->marks[turn->group].seen_ticks,
                  turn->ticks);
}

/* Books a group's part of the open calls, or lets them go on in it if it is the active one. */
static void split_calls(struct marker_thread *thread, const struct group_turn *turn,
                        bool of_process)
{
    const struct layout *layout = &thread->session->layout;
    size_t group = turn->group, size = layout->groups[group].word_count * sizeof(uint64_t);
    bool is_active = group == thread->session->group, was_active = group == thread->group;
    for (struct ledger_entry *entry = thread->open; entry; entry = entry->outer) {
        if (!(entry->traits & TRAIT_PROCESS) == of_process)
            continue;
        uint64_t ticks = ticks_of(thread, entry, turn);
        if (!is_active) {
            entry->traits |= TRAIT_PENDING;
            entry_book_group(thread, entry, group, true, ticks,
                             was_active ? entry->start : turn->base, turn->reading);
            continue;
        }
        entry->start_tick = turn->now - ticks;
        if (!was_active)
            memcpy(entry->start, turn->base, size);
    }
    memcpy(turn->base, turn->reading, size);
}

static void catch_up_with_group(struct marker_thread *thread, size_t group, uint64_t now,
                                bool punctual)
{
    struct session *session = thread->session;
    const struct span *span = &session->layout.groups[group];
    struct group_turn turn = {group, now, session_group_ticks(session, group, now),
                              thread->base + span->word, thread->reading};
    if (turn.ticks == thread->marks[group].seen_ticks && group != thread->group &&
        group != session->group)
        return;
    counter_set_switch_kinds(&thread->set, group, KINDS_ACCOUNTING, group == session->group);
    counter_set_read_group(&thread->set, group, READER_OWNER, thread->reading);
    /* Nobody else can pause a thread's accounts, so one that comes late cannot split them. */
    uint64_t *in_doubt = group == session->group ? turn.base : turn.reading;
    for (const struct laid_batch *laid = span->first; !punctual && laid < span->end; laid++)
        if (laid->batch->kind == BATCH_ACCOUNTING)
            in_doubt[laid->word - span->word + READING_SPOILT] = reading_spoilt_mark();
    split_calls(thread, &turn, false);
    if (entry_is_open_with(thread, TRAIT_PROCESS)) {
        turn.base = thread->process_base + span->word;
        process_sum_read(session, group, thread->reading);
        split_calls(thread, &turn, true);
    }
    thread->marks[group].seen_ticks = turn.ticks;
}

void thread_catch_up(struct marker_thread *thread, bool punctual)
{
    const struct session *session = thread->session;
    if (thread->epoch == LOAD(session_epoch))
        return;
    uint64_t now = clock_ticks();
    for (struct ledger_entry *entry = thread->open; entry; entry = entry->outer)
        nesting_take_back(thread, entry);
    /* The active group comes last, as it overwrites the start readings that the others need. */
    for (size_t group = 0; group < session->layout.group_count; group++)
        if (group != session->group)
            catch_up_with_group(thread, group, now, punctual);
    catch_up_with_group(thread, session->group, now, punctual);
    thread->core_paused = false;
    use_group(thread, now);
    thread_publish(thread);
}

/* Leaves all that a thread has open as it ends, so that others are not kept waiting for it. */
static void abandon_entries(struct marker_thread *thread)
{
    for (struct ledger_entry *entry = thread->open; entry; entry = entry->outer) {
        uint64_t ticks = 0;
        if (entry->traits & TRAIT_UNITS)
            units_leave(thread->session, entry, false, thread->unit_scratch);
        if (entry->traits & TRAIT_WATCHED)
            presence_leave(&entry_region(thread, entry)->threads, clock_ticks(), &ticks);
        ADD(entry_active_sums(thread, entry)->presence_ticks, ticks);
        if (entry->traits & TRAIT_PROCESS)
            whole_process_leave(thread, entry);
    }
    thread->open = NULL;
}

void thread_drop_own(void)
{
    struct marker_thread *thread = this_thread;
    if (!thread->session)
        return;
    abandon_entries(thread);
    if (thread->session == session_current)
        whole_process_farewell(thread);
    this_thread = &no_thread;
    thread_free(thread);
}

void threads_forget_after_fork(struct session *session)
{
    if (this_thread != &no_thread)
        thread_free(this_thread);
    this_thread = &no_thread;
    for (struct marker_thread *thread = session ? session->threads : NULL, *next; thread;
         thread = next) {
        next = thread->next;
        thread_free(thread);
    }
}
