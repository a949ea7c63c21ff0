#include "counting.h"

#include <stdlib.h>
#include <string.h>

#include "group_folders.h"
#include "regions/observer.h"
#include "report/announce.h"
#include "support/error.h"
#include "support/status.h"

enum { USUAL_TURN_NS = 2000000000 };

/* A -g value as planning takes it: a group's file, or with Intel's fixed counters added. */
static const char *group_for_plan(const struct cw_machine *machine, struct catalog *catalog,
                                  const char *typed)
{
    static const char *const fixed[] = {"INSTR_RETIRED_ANY:FIXC0", "CPU_CLK_UNHALTED_CORE:FIXC1",
                                        "CPU_CLK_UNHALTED_REF:FIXC2"};
    if (!strchr(typed, ':')) {
        or_die(group_locate(catalog, &lasting, configured_group_path(&lasting), &typed));
        return typed;
    }
    if (strcmp(machine->identity.vendor, "GenuineIntel") == 0)
        for (size_t i = 0; i < LENGTH(fixed); i++)
            if (!strcasestr(typed, strchr(fixed[i], ':')))
                typed = PHRASE("%s,%s", typed, fixed[i]);
    return typed;
}

struct run_request counting_request(const struct cw_machine *machine, const struct texts *groups,
                                    struct cpu_facts *facts)
{
    static struct catalog *catalog;
    or_die(catalog_load(machine, &catalog));
    *facts = tool_cpu_facts(machine, catalog);
    const char **planned = NEW(const char *, groups->count);
    for (size_t i = 0; i < groups->count; i++)
        planned[i] = group_for_plan(machine, catalog, groups->items[i]);
    return (struct run_request){
        .machine = machine,
        .catalog = catalog,
        .plan = {.groups = planned, .group_count = groups->count, .keep_unknown = true},
        .rows = ROWS_PER_CPU,
        .rotation_ns = USUAL_TURN_NS};
}

bool counting_suits_site(const struct run_request *request, const struct texts *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        if (!group_is_likwids(request->catalog, &lasting, groups->items[i]))
            return false;
    return true;
}

void counting_choose_cpus(struct run_request *request, struct cpu_list cpus, bool pin,
                          const char *skip)
{
    struct idset seen = {0};
    for (size_t i = 0; i < cpus.count; i++) {
        if (idset_has(&seen, cpus.cpus[i]))
            die("CPU %u is in the list twice; a CPU can be measured only once", cpus.cpus[i]);
        or_die(idset_add(&lasting, &seen, cpus.cpus[i]));
    }
    struct placement *placement = NEW(struct placement, 1);
    request->placement = placement;
    if (pin) {
        *placement = tool_place(request->machine, cpus, skip, 0, false);
        setenv("TBB_MAX_NUM_THREADS", PHRASE("%zu", placement->cpus.count), false);
    } else {
        request->cpus = cpus;
        setenv("LIKWID_HWTHREADS", joined_cpus(&cpus, ","), true);
    }
    if (!voice.verbose)
        setenv("LIKWID_SILENT", "true", true);
}

static bool may_count_whole_cpus(const struct run_request *request)
{
    struct run_request trial = *request;
    trial.plan = (struct plan_request){(const char *[]){"page-faults"}, .group_count = 1};
    trial.system = trial.strict = true;
    return engine_check(&trial) >= 0;
}

void counting_choose_subject(struct run_request *request, bool regions, bool only_command)
{
    if (regions) {
        request->observers = marker_observer(request->observers);
        request->rotation_ns = UINT64_MAX / 2; /* the program switches the groups */
        setenv("LIKWID_DEBUG", voice.verbose ? "1" : "0", true);
        setenv("LIKWID_FORCE", "-1", true);
        setenv("KMP_INIT_AT_FORK", "FALSE", true);
    } else if (request->command) {
        request->system = !only_command && may_count_whole_cpus(request);
    }
    if (request->command && !request->system)
        setenv("LIKWID_PERF_EXECPID", "1", true);
}

static int refuse_useless(const struct group *group)
{
    for (size_t i = 0; i < group->event_count; i++)
        if (group->events[i].alias && !status_is_refusal(group->events[i].gap.status))
            return 0;
    const struct gap *gap = &group->events[0].gap;
    return error_set(ENOTSUP, "no event of the set can be counted; %s cannot, as %s. %s",
                     group->events[0].name, gap->reason, gap->remedy ? gap->remedy : "");
}

static int announce(struct observer *self, struct progress *progress)
{
    (void)self;
    const struct run *run = progress->run;
    for (size_t i = 0; i < run->group_count; i++)
        if (run->groups[i].is_event_list && run->groups[i].event_count &&
            run->groups[i].events[0].alias)
            TRY(refuse_useless(&run->groups[i]));
    say_detail("counting %s", run->counted);
    announce_gaps(run->groups, run->group_count);
    return 0;
}

int counting_run(const struct run_request *request, observer_call *starting,
                 struct cw_result *result)
{
    struct observer announcer = {.next = request->observers,
                                 .starting = starting ? starting : announce};
    struct run_request announced = *request;
    announced.observers = &announcer;
    struct launch_outcome outcome;
    fflush(stdout);
    if (engine_run(&announced, result, &outcome) >= 0)
        return outcome.status;
    say_error("%s", translated(cw_last_error()));
    return outcome.status == EXIT_OWN_FAILURE ? EXIT_FAILURE : outcome.status;
}
