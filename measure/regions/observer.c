#include "observer.h"

#include <sys/mman.h>
#include <unistd.h>

#include "cli/message.h"
#include "regions/briefing.h"
#include "regions/handover.h"
#include "regions/report.h"
#include "regions/thread_hook.h"
#include "regions/whole_run.h"
#include "support/error.h"

static const struct gap other_user = {CW_STATUS_PARTIAL,
                                      "the regions of a process of another user are left out",
                                      "Run measure as that user."};

/* One run under -m. */
struct marked_run {
    struct arena arena;
    struct ledger_map map;
    struct handover handover;
    int ledger, likwid_file; /* descriptors */
    struct instant start;
};

static const char *join(struct arena *arena, const char *list, char separator, const char *item)
{
    return allocated(list ? arena_printf(arena, "%s%c%s", list, separator, item) : item);
}

static const char *likwid_events(struct arena *arena, const struct progress *progress)
{
    const struct plan_request *request = &progress->request->plan;
    const char *list = NULL;
    for (size_t i = 0; i < progress->set->layout->plan->group_count; i++)
        list = join(arena, list, '|',
                    i < request->group_count ? request->groups[i]
                                             : progress->set->layout->plan->groups[i].name);
    return list;
}

static const char *likwid_threads(struct arena *arena, const struct progress *progress)
{
    const struct cpu_list *cpus = &progress->run->cpus;
    if (!cpus->count)
        cpus = &machine_domain(progress->request->machine, 'N', 0)->allowed;
    const char *list = NULL;
    for (size_t i = 0; i < cpus->count; i++)
        list = join(arena, list, ',', allocated(arena_printf(arena, "%u", cpus->cpus[i])));
    return list;
}

/* LIKWID's clients take its variables as the sign that a tool runs them, and may write its file. */
static const char *const *variables_for(struct marked_run *marked, const struct progress *progress)
{
    struct arena *arena = &marked->arena;
    const char *variables[] = {
        allocated(arena_printf(arena, HANDOVER_VARIABLE "=%s", marked->handover.name)),
        "LIKWID_MODE=-1",
        allocated(arena_printf(arena, "LIKWID_EVENTS=%s", likwid_events(arena, progress))),
        allocated(arena_printf(arena, "LIKWID_THREADS=%s", likwid_threads(arena, progress))),
        allocated(arena_printf(arena, "LIKWID_FILEPATH=/proc/%d/fd/%d", (int)getpid(),
                               marked->likwid_file)),
        NULL,
    };
    return allocated(arena_copy(arena, variables, LENGTH(variables), sizeof *variables));
}

static int planned(struct observer *self, struct progress *progress)
{
    struct marked_run *marked = self->context;
    const struct run_request *request = progress->request;
    if (!request->command)
        return error_set(EINVAL, "-m needs a program that marks regions");
    /* Nobody but its thread can read a thread's set, so a timeline needs a second of its own. */
    const struct layout *layout = progress->set->layout;
    if (!request->interval_ns)
        progress->group = whole_run_share_work(progress->set);
    else if (layout->group_count > 1 && layout->unit_count)
        return error_set(EINVAL, "a timeline and the program cannot both switch a shared unit from "
                                 "group to group; with -m and -t, give only one such group");
    TRY(marked->ledger =
            briefing_write(layout->plan, &progress->run->cpus, progress->run, &marked->map));
    progress->ledger = &marked->map;
    TRY(handover_open(&marked->handover));
    if ((marked->likwid_file = memfd_create("likwid-results", MFD_CLOEXEC)) < 0)
        return error_from_errno("cannot create a file in memory");
    self->variables = variables_for(marked, progress);
    self->descriptor = marked->handover.readable;
    return 0;
}

static int starting(struct observer *self, struct progress *progress)
{
    (void)progress;
    struct marked_run *marked = self->context;
    marked->start = clock_instant();
    return 0;
}

/* A process gets the ledger, and then the leader of each shared batch. */
static int readable(struct observer *self, struct progress *progress)
{
    struct marked_run *marked = self->context;
    const struct counter_set *set = progress->set;
    struct arena arena = {0};
    int *handed = NULL;
    size_t count = 0;
    or_die(ARENA_PUSH(&arena, handed, count, marked->ledger));
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++)
        for (size_t i = 0; part->kind == SCOPE_UNIT && i < part->batch_count; i++)
            or_die(ARENA_PUSH(&arena, handed, count,
                              part->batches[i].error
                                  ? part->batches[i].error
                                  : part->batches[i].handle.descriptors->number));
    handover_serve(&marked->handover, handed, count);
    arena_release(&arena);
    return 0;
}

static int ended(struct observer *self, struct progress *progress)
{
    struct marked_run *marked = self->context;
    const struct run_request *request = progress->request;
    const struct counter_set *set = progress->set;
    struct ledger_report report =
        report_for(set->layout, marked->start, progress->result, progress->run);
    struct task_time time = counter_set_task_time(set, progress->reading);
    report.totals_only = request->rows == ROWS_TOTALS;
    report.with_boxes = request->boxes;
    report.leaves_whole_run = !set->left_out;
    report.cpu_ns =
        time.is_known ? time.counted_ns : accounts_sum(&set->tree->accounts, CPU_TIME_ACCOUNTS);
    report.shortfall = marked->handover.turned_away ? &other_user : progress->outliving;
    if (marked->handover.turned_away)
        TRY(run_add_notice(progress->result, progress->run,
                           &(struct notice){"other-user", true,
                                            .pattern =
                                                "A process that runs as another user asked to mark "
                                                "regions, which only measure's own user may."}));
    return report_ledger(&report, &marked->map);
}

static int release(struct observer *self, struct progress *progress)
{
    (void)progress;
    struct marked_run *marked = self->context;
    handover_close(&marked->handover);
    descriptors_close(&marked->likwid_file, 1);
    descriptors_close(&marked->ledger, 1);
    ledger_unmap(&marked->map);
    arena_release(&marked->arena);
    return 0;
}

struct observer *marker_observer(struct observer *next)
{
    static struct marked_run marked = {
        .handover = {.listeners = {-1, -1}, .readable = -1}, .ledger = -1, .likwid_file = -1};
    static struct observer observer = {.context = &marked,
                                       .program_reads = true,
                                       .preload = THREAD_HOOK_FILE,
                                       .planned = planned,
                                       .starting = starting,
                                       .readable = readable,
                                       .ended = ended,
                                       .release = release};
    observer.next = next;
    return &observer;
}
