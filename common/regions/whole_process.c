#include "regions/whole_process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "regions/entry.h"
#include "regions/process_sum.h"
#include "support/error.h"

/* The CPU time of a running thread lags by up to a scheduler tick. */
enum { LONGEST_TICK_NS = 10000000 };

int whole_process_open(struct session *session)
{
    struct whole_process *whole = &session->whole;
    const struct layout *layout = &session->layout;
    whole_process_close(whole);
    size_t count = 2 * layout->group_words + 3 * layout->most_group_words;
    if (!(whole->carry = ARENA_NEW(&whole->arena, uint64_t, count)))
        return error_no_memory();
    whole->ended = whole->carry + layout->group_words;
    whole->scratch = whole->ended + layout->group_words;
    whole->remaining = whole->scratch + layout->most_group_words;
    whole->unwanted = whole->remaining + layout->most_group_words;
    for (size_t group = 0; group < layout->group_count; group++)
        whole->joined_ticks[group] = session_group_ticks(session, group, clock_ticks());
    whole->accounts = (struct counter_set){layout, .for_regions = true};
    TRY(counter_set_add_accounts(&whole->accounts, (struct target){.task = OWN_PROCESS}));
    counter_set_switch_kinds(&whole->accounts, session->group, KINDS_ALL, true);
    return 0;
}

static void close_bystander(struct bystander **link)
{
    struct bystander *bystander = *link;
    *link = bystander->next;
    counter_set_close(&bystander->set);
    free(bystander);
}

void whole_process_close(struct whole_process *whole)
{
    while (whole->bystanders)
        close_bystander(&whole->bystanders);
    counter_set_close(&whole->heirs);
    counter_set_close(&whole->accounts);
    arena_release(&whole->arena);
    *whole = (struct whole_process){0};
}

static void set_heir(struct marker_thread *thread, bool is_heir)
{
    process_sum_carry(thread->session, &thread->set, is_heir - thread->is_heir);
    thread->is_heir = is_heir;
}

/* Dismisses one bystander, or with 0 all of them. */
static void dismiss_bystanders(struct session *session, pid_t id)
{
    for (struct bystander **link = &session->whole.bystanders; *link;) {
        if (id && (*link)->id != id) {
            link = &(*link)->next;
            continue;
        }
        process_sum_carry(session, &(*link)->set, 1);
        close_bystander(link);
    }
    session->whole.bystander_ids = 0;
}

static bool has_own_set(const struct session *session, pid_t id)
{
    for (const struct marker_thread *thread = session->threads; thread; thread = thread->next)
        if (thread->id == id)
            return thread->set.layout;
    return false;
}

static struct target from_outside(const struct session *session, pid_t id)
{
    bool inherit = !session->sees_threads_start;
    return (struct target){id, .inherit = inherit, .threads_only = inherit};
}

static int add_bystander(struct session *session, pid_t id)
{
    struct whole_process *whole = &session->whole;
    struct bystander *bystander = malloc(sizeof *bystander);
    if (!bystander)
        return error_no_memory();
    *bystander = (struct bystander){whole->bystanders, .id = id};
    whole->bystanders = bystander;
    return session_open_counters(session, &bystander->set, from_outside(session, id));
}

/* Counting the threads is cheaper than listing them. */
static bool all_have_own_sets(struct session *session)
{
    size_t own = 0;
    for (const struct marker_thread *thread = session->threads; thread; thread = thread->next)
        own += thread->set.layout != NULL;
    session->whole.thread_count = __libc_single_threaded ? 1 : process_own_thread_count();
    return own == session->whole.thread_count && !session->whole.bystanders;
}

/* Nothing tells whose child a new thread is, so any change of threads means starting over. */
static int cover_bystanders(struct session *session, struct arena *arena)
{
    struct whole_process *whole = &session->whole;
    struct task_list threads = {0};
    TRY(process_list_threads(arena, getpid(), &threads));
    whole->thread_count = threads.count;
    uint64_t digest = 1;
    for (size_t i = 0; i < threads.count; i++)
        digest = digest * 0x100000001b3U + (uint64_t)threads.ids[i];
    if (digest == whole->bystander_ids)
        return 0;
    dismiss_bystanders(session, 0);
    for (size_t i = 0; i < threads.count; i++)
        if (!has_own_set(session, threads.ids[i]))
            TRY(add_bystander(session, threads.ids[i]));
    whole->bystander_ids = digest;
    return 0;
}

static int cover_all(struct marker_thread *caller)
{
    struct session *session = caller->session;
    struct arena arena = {0};
    int status = all_have_own_sets(session) ? 0 : cover_bystanders(session, &arena);
    arena_release(&arena);
    if (status < 0 || session->sees_threads_start)
        return status;
    /* Two sets on one thread may not fit on the PMU, so its own rests while nothing needs it. */
    caller->core_paused = !entry_is_open_without(caller, TRAIT_PROCESS);
    if (caller->core_paused) {
        counter_set_switch_kinds(&caller->set, session->group, KINDS_CORE, false);
        /* A start that has a memo does not look whether the counters rest. */
        caller->memo.count = 0;
    }
    TRY(session_open_counters(session, &session->whole.heirs,
                              from_outside(session, CALLING_THREAD)));
    set_heir(caller, true);
    return 0;
}

static void uncover_all(struct session *session)
{
    process_sum_carry(session, &session->whole.heirs, 1);
    counter_set_close(&session->whole.heirs);
    for (struct marker_thread *thread = session->threads; thread; thread = thread->next)
        set_heir(thread, false);
    if (!session->whole.bystander_ids)
        dismiss_bystanders(session, 0);
}

/* Two threads in one whole-process region would count everything twice. */
static bool is_open_elsewhere(const struct whole_process *whole, const struct ledger_entry *entry)
{
    for (const struct ledger_entry *open = whole->open; open; open = open->next_of_process)
        if (open->region == entry->region)
            return true;
    return false;
}

static int enter(struct marker_thread *thread, struct ledger_entry *entry)
{
    struct session *session = thread->session;
    struct whole_process *whole = &session->whole;
    if (session != session_current)
        return error_set(ENODATA, "measuring was closed meanwhile");
    if (is_open_elsewhere(whole, entry))
        return entry_misused(thread, entry, MISUSE_CONCURRENT);
    if (!whole->open)
        TRY(cover_all(thread));
    entry->next_of_process = whole->open;
    whole->open = entry;
    for (size_t group = 0; group < session->layout.group_count; group++)
        if (group != thread->group)
            process_sum_read(session, group,
                             thread->process_base + session->layout.groups[group].word);
    if (!whole->harmless_ticks)
        whole->harmless_ticks = clock_ticks_within(LONGEST_TICK_NS / (unsigned)get_nprocs_conf());
    entry->start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    process_sum_read(session, thread->group, entry->start);
    return 0;
}

int whole_process_start(struct marker_thread *thread, struct ledger_entry *entry)
{
    thread_step_aside(thread);
    session_lock();
    int status = enter(thread, entry);
    session_unlock();
    thread_step_back(thread);
    return status;
}

static void resume_core(struct marker_thread *thread)
{
    if (thread->core_paused && thread->session == session_current)
        counter_set_switch_kinds(&thread->set, thread->session->group, KINDS_CORE, true);
    thread->core_paused = false;
}

void whole_process_resume_core(struct marker_thread *thread)
{
    session_lock();
    resume_core(thread);
    session_unlock();
}

void whole_process_leave(struct marker_thread *thread, struct ledger_entry *entry)
{
    struct session *session = thread->session;
    if (session != session_current)
        return;
    struct ledger_entry **link = &session->whole.open;
    while (*link != entry)
        link = &(*link)->next_of_process;
    *link = entry->next_of_process;
    if (!session->whole.open)
        uncover_all(session);
    if (!entry_is_open_with(thread, TRAIT_PROCESS))
        resume_core(thread);
}

/* Threads that start unseen, and as nobody's heirs, show only in the process's CPU time. */
static void look_for_strays(const struct marker_thread *thread, const struct ledger_entry *entry,
                            const uint64_t *reading)
{
    const struct session *session = thread->session;
    if (clock_ticks() - entry->start_tick < session->whole.harmless_ticks)
        return;
    const struct stretch stretch = {&session->layout.groups[thread->group], entry->start,
                                    .after = reading};
    uint64_t used = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - entry->start_cpu_ns;
    uint64_t slack = used / 10 + session->whole.thread_count * LONGEST_TICK_NS;
    if (!entry->groups_touched && used > stretch_task_ns(&stretch, thread->group) + slack)
        ADD(entry_active_sums(thread, entry)->lost_calls, 1);
}

const uint64_t *whole_process_stop(struct marker_thread *thread, struct ledger_entry *entry)
{
    struct session *session = thread->session;
    uint64_t *reading = thread->process_base + session->layout.groups[thread->group].word;
    thread_step_aside(thread);
    session_lock();
    memcpy(reading, entry->start, thread->word_count * sizeof *reading);
    if (session == session_current) {
        /* So that after a crash, too, the whole run has at least what its regions have. */
        process_sum_publish_and_read(session, thread->group, reading);
        look_for_strays(thread, entry, reading);
        whole_process_leave(thread, entry);
    }
    session_unlock();
    thread_step_back(thread);
    return reading;
}

void whole_process_welcome(struct marker_thread *thread)
{
    struct session *session = thread->session;
    struct whole_process *whole = &session->whole;
    thread->is_heir = whole->open && !session->sees_threads_start;
    whole->bystander_ids = 0;
    if (!thread->is_heir)
        dismiss_bystanders(session, whole->open ? thread->id : 0);
}

void whole_process_farewell(struct marker_thread *thread)
{
    struct whole_process *whole = &thread->session->whole;
    const struct layout *layout = &thread->session->layout;
    thread_publish(thread);
    for (size_t group = 0; thread->set.layout && group < layout->group_count; group++) {
        const struct span *span = &layout->groups[group];
        const uint64_t *last = whole->scratch;
        if (thread->record) {
            last = thread_whole_run(layout, thread->record, group) + 1;
        } else {
            memset(whole->scratch, 0, span->word_count * sizeof *last);
            counter_set_read_group(&thread->set, group, READER_OWNER, whole->scratch);
        }
        for (size_t i = 0; i < span->word_count; i++) {
            (thread->record ? whole->ended : whole->carry)[span->word + i] += last[i];
            whole->carry[span->word + i] -= thread->is_heir * last[i];
        }
    }
}

void whole_process_switch(struct session *session, bool on)
{
    struct whole_process *whole = &session->whole;
    for (struct bystander *bystander = whole->bystanders; bystander; bystander = bystander->next)
        counter_set_switch_kinds(&bystander->set, session->group, KINDS_ALL, on);
    counter_set_switch_kinds(&whole->heirs, session->group, KINDS_ALL, on);
    counter_set_switch_kinds(&whole->accounts, session->group, KINDS_ALL, on);
}
