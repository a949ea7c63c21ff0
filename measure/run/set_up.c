/* From a plan to open meters and a program that is ready to start. */
#include "launch/image.h"
#include "run/attach.h"
#include "run/session.h"
#include "support/error.h"

/*
 * Each new thread gets a copy of every event of every CPU. With a thread for each CPU, this many
 * copies take about 80 MB of kernel memory.
 */
enum { AFFORDABLE_COPIES = 65536 };

static int add_variables(struct arena *arena, const char ***all, size_t *count,
                         const char *const *variables)
{
    for (; variables && *variables; variables++) {
        const char **slot = ARENA_APPEND(arena, *all, *count);
        if (!slot)
            return error_no_memory();
        *slot = *variables;
    }
    return 0;
}

static int prepare_subject(struct session *session)
{
    const struct run_request *request = session->request;
    const char **variables = NULL;
    size_t count = 0;
    TRY(add_variables(&session->arena, &variables, &count, request->variables));
    for (const struct observer *each = request->observers; each; each = each->next)
        TRY(add_variables(&session->arena, &variables, &count, each->variables));
    if (!ARENA_APPEND(&session->arena, variables, count))
        return error_no_memory();
    TRY(subject_prepare(&session->subject, request, variables));
    session->progress.pid = subject_pid(&session->subject);
    for (const struct observer *each = request->observers; each; each = each->next)
        if (each->readable)
            TRY(subject_watch(&session->subject, each->descriptor));
    return request->control ? subject_watch(&session->subject, session->control.commands) : 0;
}

static size_t events_per_cpu(const struct plan *plan, unsigned cpu)
{
    size_t count = 1;
    for (const struct batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        if (batch->kind != BATCH_SHARED && !batch->gap.status &&
            (!idset_count(&batch->cpus) || idset_has(&batch->cpus, cpu)))
            count += batch->counter_count;
    return count;
}

/* One set of events for all CPUs gives the same total, if the tasks keep to the chosen ones. */
static int prefer_totals(struct session *session, const struct idset *chosen)
{
    const struct run_request *request = session->request;
    struct tally *tally = &session->tally;
    size_t cpus = tally->cpus.count;
    bool confined = request->command && !request->cpus.count;
    size_t covered = 0;
    IDSET_FOR_EACH (cpu, &request->machine->allowed)
        covered += idset_has(chosen, (unsigned)cpu);
    confined |= request->command && covered == idset_count(&request->machine->allowed);
    if (!cpus || !confined || session->cpu_wide || request->breakdown == BREAKDOWN_PER_CPU)
        return 0;
    if (request->breakdown == BREAKDOWN_AFFORDABLE) {
        if (cpus * cpus * events_per_cpu(tally->plan, tally->cpus.cpus[0]) <= AFFORDABLE_COPIES)
            return 0;
        TRY(run_add_sentence(
            session->progress.result, session->progress.run, false,
            "Only totals were counted, since events for each of %zu CPUs would slow "
            "the start of every thread. --per-cpu counts them anyway.",
            cpus));
    }
    tally->cpus.count = 0;
    return 0;
}

static int choose_layout(struct session *session)
{
    const struct run_request *request = session->request;
    const struct cpu_list *cpus = &session->progress.run->cpus;
    struct tally *tally = &session->tally;
    struct cpu_list allowed;
    tally->plan = session->progress.plan;
    tally->boxes = request->boxes;
    tally->cpu_rows = request->breakdown == BREAKDOWN_PER_CPU ||
                      (request->breakdown == BREAKDOWN_AFFORDABLE && cpus->count);
    if (!cpus->count && (session->cpu_wide || tally->cpu_rows)) {
        TRY(idset_to_list(&session->arena, &request->machine->allowed, &allowed));
        cpus = &allowed;
    }
    struct idset distinct = {0};
    if (!(tally->cpus.cpus = ARENA_NEW(&session->arena, unsigned, cpus->count)))
        return error_no_memory();
    for (size_t i = 0; i < cpus->count; i++) {
        if (!idset_has(&distinct, cpus->cpus[i]))
            tally->cpus.cpus[tally->cpus.count++] = cpus->cpus[i];
        TRY(idset_add(&session->arena, &distinct, cpus->cpus[i]));
    }
    tally->watches_outside =
        tally->cpus.count < request->machine->cpu_count + idset_count(&request->machine->offline);
    return prefer_totals(session, &distinct);
}

static int open_meters(struct session *session)
{
    const struct run_request *request = session->request;
    struct progress *progress = &session->progress;
    struct tally *tally = &session->tally;
    TRY(choose_layout(session));
    if (session->cpu_wide) {
        TRY(tally_open_cpus(tally));
    } else if (request->command) {
        TRY(tally_open_tasks(tally, &progress->pid, 1,
                             progress->paused ? START_PAUSED : START_ON_EXEC, false));
        /* The kernel takes the events away from such a program at its exec. */
        char path[PATH_MAX];
        tally->detached = image_find(request->command[0], path) && image_is_guarded(path);
    } else {
        int restless = attach_process(tally, request->pid, request->breakdown != BREAKDOWN_TOTALS);
        TRY(restless);
        if (restless)
            TRY(run_add_sentence(
                progress->result, progress->run, true,
                "The process kept starting threads while counters were attached to "
                "it, so some threads may be left out."));
    }
    return tally_open_units(tally);
}

int session_set_up(struct session *session)
{
    const struct run_request *request = session->request;
    TRY(NOTIFY(session, planned));
    TRY(prepare_subject(session));
    if (!session->delegated)
        TRY(open_meters(session));
    TRY(session_share_gaps(session));
    if (!request->command && !session->delegated && !tally_counts_anything(&session->tally))
        TRY(run_refuse_gaps(session->progress.run, "there is nothing to measure"));
    if (request->strict)
        TRY(run_refuse_gaps(session->progress.run, "--strict"));
    return NOTIFY(session, starting);
}
