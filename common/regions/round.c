#include "regions/round.h"

#include <dlfcn.h>

#include "regions/automatic.h"
#include "regions/process_sum.h"
#include "regions/thread.h"
#include "regions/thread_hook.h"
#include "regions/whole_process.h"

/* The child goes on with the ledger, but the parent's threads and counters are not its own. */
static void start_afresh_in_child(void)
{
    struct session *session = session_current;
    threads_forget_after_fork(session);
    if (session) {
        whole_process_close(&session->whole);
        session->joined = false;
        session->record_count = 0;
    }
    session_unlock();
}

void round_watch_forks(void)
{
    pthread_atfork(session_lock, session_unlock, start_afresh_in_child);
}

void round_begin(struct session *session)
{
    thread_hook_setter *set_hook = (thread_hook_setter *)dlsym(RTLD_DEFAULT, THREAD_HOOK_SETTER);
    session->sees_threads_start = set_hook && set_hook(thread_begin);
    automatic_offer_calls();
    session->group_since = clock_ticks();
    session_current = session;
    session_advance_epoch();
}

static void switch_counters(struct session *session, bool on)
{
    for (struct marker_thread *thread = session->threads; thread; thread = thread->next)
        counter_set_switch_kinds(&thread->set, session->group, KINDS_PERF, on);
    whole_process_switch(session, on);
}

struct session *round_end(void)
{
    struct session *session = session_current;
    if (session->joined) {
        switch_counters(session, false);
        process_sum_publish(session);
        session_use_group(session, false, clock_ticks());
        whole_process_close(&session->whole);
        session->joined = false;
    }
    session_current = NULL;
    session_advance_epoch();
    thread_drop_own();
    return session;
}

void round_switch_group(struct session *session, size_t group)
{
    switch_counters(session, false);
    uint64_t now = clock_ticks();
    session_use_group(session, false, now);
    session->group_ticks[session->group] = session_group_ticks(session, session->group, now);
    session->group_since = now;
    session->group = group;
    session_use_group(session, true, now);
    session_advance_epoch();
    switch_counters(session, true);
}
