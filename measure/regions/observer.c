#include "observer.h"

#include <sys/mman.h>
#include <unistd.h>

#include "cli/message.h"
#include "counting/prepare.h"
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
    struct adapters adapters;
    struct layout own_layout; /* of regions that are apart */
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
    const char **all = NULL;
    size_t count = 0;
    for (const char *const *more = marked->adapters.variables; more && *more; more++)
        or_die(ARENA_PUSH(arena, all, count, *more));
    const char *variables[] = {
        allocated(arena_printf(arena, HANDOVER_VARIABLE "=%s", marked->handover.name)),
        "LIKWID_MODE=-1",
        allocated(arena_printf(arena, "LIKWID_EVENTS=%s", likwid_events(arena, progress))),
        allocated(arena_printf(arena, "LIKWID_THREADS=%s", likwid_threads(arena, progress))),
        allocated(arena_printf(arena, "LIKWID_FILEPATH=/proc/%d/fd/%d", (int)getpid(),
                               marked->likwid_file)),
    };
    for (size_t i = 0; i < (marked->adapters.are_alone ? 1 : LENGTH(variables)); i++)
        or_die(ARENA_PUSH(arena, all, count, variables[i]));
    or_die(ARENA_PUSH(arena, all, count, NULL));
    return all;
}

static int write_briefing(struct marked_run *marked, struct progress *progress)
{
    /* Nobody but its thread can read a thread's set, so a timeline needs a second of its own. */
    const struct layout *layout = progress->set->layout;
    if (!progress->request->interval_ns)
        progress->group = whole_run_share_work(progress->set);
    else if (layout->group_count > 1 && layout->has_shared_counters)
        return error_set(EINVAL, "a timeline and the program cannot both switch a shared unit from "
                                 "group to group; with -m and -t, give only one such group");
    return briefing_write(layout->plan, &progress->run->cpus, progress->run, &marked->map);
}

/* The run as the regions that are apart see it. */
static int describe_apart(const struct marked_run *marked, const struct progress *progress,
                          struct run *apart)
{
    *apart = *progress->run;
    apart->groups = NULL;
    apart->sections = NULL;
    apart->group_count = apart->section_count = 0;
    struct group group = marked->own_layout.plan->groups[0];
    group.name = "AUTO";
    return run_add_group(progress->result, apart, &group);
}

static int write_briefing_apart(struct marked_run *marked, const struct progress *progress)
{
    const struct plan_request wanted = {(const char *[]){PROFILE_CLOCK}, .group_count = 1};
    struct layout *layout = &marked->own_layout;
    struct run apart;
    TRY(plan_prepare(progress->request->catalog, &wanted, PREPARE_SELF_READING, &layout->plan));
    TRY(layout_make(&marked->arena, layout->plan, layout));
    TRY(describe_apart(marked, progress, &apart));
    return briefing_write(layout->plan, &(struct cpu_list){0}, &apart, &marked->map);
}

static int planned(struct observer *self, struct progress *progress)
{
    struct marked_run *marked = self->context;
    if (!progress->request->command)
        return error_set(EINVAL, "-m needs a program that marks regions");
    TRY(marked->ledger = marked->adapters.are_apart ? write_briefing_apart(marked, progress)
                                                    : write_briefing(marked, progress));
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
    size_t part_count = marked->adapters.are_apart ? 0 : set->part_count;
    for (const struct set_part *part = set->parts; part < set->parts + part_count; part++)
        for (size_t i = 0; part->kind == SCOPE_UNIT && i < part->batch_count; i++)
            if (part->batches[i].kind == BATCH_SHARED)
                or_die(ARENA_PUSH(&arena, handed, count,
                                  part->batches[i].error
                                      ? part->batches[i].error
                                      : part->batches[i].handle.descriptors->number));
    handover_serve(&marked->handover, handed, count);
    arena_release(&arena);
    return 0;
}

static int report_apart(struct marked_run *marked, const struct progress *progress,
                        struct ledger_report report)
{
    struct cw_result *result = progress->result;
    struct run *run = progress->run, apart;
    TRY(describe_apart(marked, progress, &apart));
    struct section *whole = run_add_section(result, &apart, 0, NULL);
    struct row *row = whole ? section_add_row(result, &apart, whole, SCOPE_WHOLE, NULL) : NULL;
    if (!row)
        return error_no_memory();
    whole->seconds = row->seconds = run->sections->seconds;
    row->counts[0] = count_with_gap(count_exact(report.cpu_ns), progress->outliving);
    report.layout = &marked->own_layout;
    report.run = &apart;
    TRY(report_ledger(&report, &marked->map));
    run->notices = apart.notices;
    run->notice_count = apart.notice_count;
    return run_take_groups(result, run, &apart);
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
    report.name_site = marked->adapters.name_site;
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
    return marked->adapters.are_apart ? report_apart(marked, progress, report)
                                      : report_ledger(&report, &marked->map);
}

static int release(struct observer *self, struct progress *progress)
{
    (void)progress;
    struct marked_run *marked = self->context;
    handover_close(&marked->handover);
    descriptors_close(&marked->likwid_file, 1);
    descriptors_close(&marked->ledger, 1);
    ledger_unmap(&marked->map);
    plan_free(marked->own_layout.plan);
    marked->own_layout = (struct layout){0};
    arena_release(&marked->arena);
    return 0;
}

struct observer *marker_observer(struct observer *next)
{
    static const char *const thread_hook[] = {THREAD_HOOK_FILE, NULL};
    static struct marked_run marked = {
        .handover = {.listeners = {-1, -1}, .readable = -1}, .ledger = -1, .likwid_file = -1};
    static struct observer observer = {.context = &marked,
                                       .program_reads = true,
                                       .preload = thread_hook,
                                       .planned = planned,
                                       .starting = starting,
                                       .readable = readable,
                                       .ended = ended,
                                       .release = release};
    observer.next = next;
    return &observer;
}

void marker_observer_adapt(struct observer *observer, const struct adapters *adapters)
{
    ((struct marked_run *)observer->context)->adapters = *adapters;
    observer->preload = adapters->libraries;
    observer->program_reads = !adapters->are_apart;
}
