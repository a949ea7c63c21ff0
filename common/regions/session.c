#include "regions/session.h"

#include <stdlib.h>
#include <unistd.h>

#include "regions/briefing.h"
#include "regions/handover.h"
#include "regions/presence.h"
#include "support/error.h"

uint64_t session_epoch;
struct session *session_current;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct {
    bool holds_lock;
    int cancel_state, saved_errno;
} caller;

/* A thread that was cancelled with the lock held would block all others. */
void session_lock(void)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    caller.saved_errno = errno;
    caller.holds_lock = true;
    pthread_mutex_lock(&lock);
}

void session_unlock(void)
{
    pthread_mutex_unlock(&lock);
    caller.holds_lock = false;
    errno = caller.saved_errno;
    pthread_setcancelstate(caller.cancel_state, NULL);
}

bool session_locked_by_caller(void)
{
    return caller.holds_lock;
}

void session_advance_epoch(void)
{
    static uint64_t latest;
    STORE(session_epoch, session_current ? ++latest : 0);
}

struct session *session_new(void)
{
    struct session *session = calloc(1, sizeof *session);
    if (session)
        session->references = 1;
    else
        error_record("out of memory");
    return session;
}

static int receive_ledger(struct session *session, int connection)
{
    int descriptor = handover_receive(connection);
    TRY(descriptor);
    int status = ledger_map(descriptor, &session->map);
    close(descriptor);
    TRY(status);
    const struct plan *plan;
    TRY(briefing_read_plan(&session->arena, session->map.ledger, &plan, &session->cpus));
    TRY(layout_make(&session->arena, plan, &session->layout));
    session->shared.layout = &session->layout;
    return counter_set_adopt_units(&session->shared, handover_receive, connection);
}

int session_connect(struct session *session, const char *socket_name)
{
    int connection = handover_connect(socket_name);
    TRY(connection);
    int status = receive_ledger(session, connection);
    close(connection);
    return status;
}

void session_release(struct session *session)
{
    if (!session || --session->references)
        return;
    counter_set_close(&session->shared);
    if (session->owner)
        plan_free(session->layout.plan);
    ledger_unmap(&session->map);
    arena_release(&session->arena);
    free(session);
}

/* Groups that take turns have their shared units on while any process uses them. */
void session_use_group(struct session *session, bool on, uint64_t now)
{
    if (session->layout.group_count == 1)
        return;
    struct ledger_group *use = &session->map.ledger->groups[session->group];
    uint64_t ticks = 0;
    if (on ? !presence_enter(&use->processes, now) : presence_leave(&use->processes, now, &ticks))
        counter_set_switch_kinds(&session->shared, session->group, KINDS_SHARED, on);
    __atomic_fetch_add(&use->ticks, ticks, __ATOMIC_RELAXED);
}

uint64_t session_group_ticks(const struct session *session, size_t group, uint64_t now)
{
    return session->group_ticks[group] +
           (group == session->group ? growth(session->group_since, now) : 0);
}

struct ledger_thread *session_new_record(struct session *session)
{
    struct ledger *ledger = session->map.ledger;
    struct ledger_thread *record = ledger_allocate(ledger, thread_record_size(&session->layout));
    if (record) {
        record->process = session->process;
        record->age = (uint32_t)(gettid() - getpid());
        record->cpu = -1;
        ledger_link(ledger, &ledger->threads, &record->next);
    }
    return record;
}

bool session_covers_thread(const struct session *session, pid_t id)
{
    struct arena arena = {0};
    struct idset mask = {0};
    bool covers = true;
    if (session->cpus.word_count && idset_add_affinity(&arena, &mask, id) >= 0)
        IDSET_FOR_EACH (cpu, &mask)
            covers = covers && idset_has(&session->cpus, (unsigned)cpu);
    arena_release(&arena);
    return covers;
}

/* A thread that may leave the chosen CPUs needs counters for each of them, which is much slower. */
int session_open_counters(struct session *session, struct counter_set *set, struct target target)
{
    *set = (struct counter_set){&session->layout, .for_regions = true, .leaves_room = true};
    if (!session_covers_thread(session, target.task))
        TRY(idset_to_list(&set->arena, &session->cpus, &set->cpus));
    TRY(target.task == CALLING_THREAD && !target.inherit ? counter_set_add_caller(set)
                                                         : counter_set_add_task(set, target));
    int error = counter_set_error(set);
    if (error) {
        ledger_note_trouble(session->map.ledger, TROUBLE_COUNTERS);
        STORE(session->map.ledger->counter_error, error);
    }
    counter_set_switch_kinds(set, session->group, KINDS_ALL, true);
    return 0;
}
