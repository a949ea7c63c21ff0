/* likwid-perfctr: LIKWID's options and output, on the same engine as measure. */
#include <signal.h>
#include <string.h>

#include "counting.h"
#include "launch/ending.h"
#include "listings.h"
#include "report.h"
#include "site_program.h"
#include "timeline.h"

enum { SHORTEST_PERIOD_NS = 1000000 };

struct likwid_perfctr_options {
    struct texts groups;
    const char *counted, *pinned, *skip, *output, *prefix, *search, *verbosity;
    const char *perf_flags, *gpu, *access_mode;
    uint64_t turn_ns, interval_ns, duration_ns;
    unsigned pid;
    bool marker, csv, statistics, zero, only_command;
    bool all_groups, all_events, group_help, info, ignored;
};

#define FIELD(name) offsetof(struct likwid_perfctr_options, name)

static const struct option_spec specs[] = {
    OPTION("cpus", 'c', TEXT, counted, "EXPR", "count on these CPUs (default: all allowed)"),
    OPTION("pin", 'C', TEXT, pinned, "EXPR", "count on these CPUs, and pin the program to them"),
    OPTION("group", 'g', TEXTS, groups, "GROUP", "a group, or EVENT:COUNTER,...; may be repeated"),
    OPTION("turn", 'T', DURATION, turn_ns, "TIME", "each group's turn (default: 2s)"),
    OPTION("marker", 'm', FLAG, marker, NULL, "count the regions that the program marks"),
    OPTION("timeline", 't', DURATION, interval_ns, "TIME", "write a line to stderr this often"),
    OPTION("stethoscope", 'S', DURATION, duration_ns, "TIME", "count this long, with no program"),
    OPTION("skip", 's', TEXT, skip, "MASK", "give no CPU to the threads in this hexadecimal mask"),
    OPTION("execpid", 0, FLAG, only_command, NULL, "count only the program, not all on its CPUs"),
    OPTION("perfpid", 0, COUNT, pid, "PID", "count a running process"),
    OPTION("csv", 'O', FLAG, csv, NULL, "write CSV"),
    OPTION("output", 'o', TEXT, output, "FILE",
           "write to FILE: .txt, .json, or else CSV; %h %p %j %r are host, process, job and rank"),
    OPTION("stats", 0, FLAG, statistics, NULL, "write the STAT tables for one CPU too"),
    OPTION("zero", 'Z', FLAG, zero, NULL, "show 0 for a metric that divides by zero"),
    OPTION("outprefix", 0, TEXT, prefix, "TEXT", "start each line of a timeline with this"),
    OPTION("all", 'a', FLAG, all_groups, NULL, "list the groups"),
    OPTION("events", 'e', FLAG, all_events, NULL, "list the counters and events"),
    OPTION("find", 'E', TEXT, search, "TEXT", "list the events whose name has TEXT"),
    OPTION("describe", 'H', FLAG, group_help, NULL, "describe the group of -g"),
    OPTION("info", 'i', FLAG, info, NULL, "describe the CPU"),
    OPTION("verbose", 'V', TEXT, verbosity, "LEVEL", "above 0, say what is being done"),
    OPTION("force", 'f', FLAG, ignored, NULL, "accepted; the kernel shares the counters out"),
    OPTION("mode", 'M', TEXT, access_mode, "0|1", "accepted; all goes through perf_event"),
    OPTION("pipe", 'P', FLAG, ignored, NULL, NULL),
    OPTION("perfflags", 0, TEXT, perf_flags, "HEX", NULL),
    OPTION("gpus", 'G', TEXT, gpu, "LIST", NULL),
    OPTION("cudagroup", 'W', TEXT, gpu, "GROUP", NULL),
    OPTION("rocmgpus", 'I', TEXT, gpu, "LIST", NULL),
    OPTION("rocmgroup", 'R', TEXT, gpu, "GROUP", NULL),
    {0},
};

static void refuse_unsupported(const struct likwid_perfctr_options *options)
{
    bool has_flags = options->perf_flags && options->perf_flags[strspn(options->perf_flags, "0x")];
    if (options->gpu || has_flags)
        site_program_take_over(options->gpu ? "GPU counters" : "--perfflags");
    if (options->gpu)
        die("GPU counters (-G, -W/--cudagroup, -I, -R/--rocmgroup) are not supported");
    if (has_flags)
        die("--perfflags is not supported; leave it out");
}

static void check_measurement(const struct likwid_perfctr_options *options, bool has_program)
{
    if (!options->groups.count)
        die_usage("-g must name a group or events; -a lists the groups");
    if (options->marker + !!options->interval_ns + !!options->duration_ns > 1)
        die_usage("only one of -m, -t and -S can be used");
    if (options->counted && options->pinned)
        die_usage("-c and -C cannot be used together");
    if (options->interval_ns && options->output)
        die_usage("-t writes to stderr and takes no -o; redirect it with 2>FILE");
    if (has_program && (options->duration_ns || options->pid))
        die_usage("%s runs no program; leave out one of the two",
                  options->pid ? "--perfpid" : "-S");
    if (!has_program && (options->marker || !(options->duration_ns || options->pid)))
        die_usage("name the program to measure");
    if ((options->turn_ns && options->turn_ns < SHORTEST_PERIOD_NS) ||
        (options->interval_ns && options->interval_ns < SHORTEST_PERIOD_NS))
        die_usage("-t and -T take 1ms or more");
}

/* False if the options ask for no listing. */
static bool list(const struct likwid_perfctr_options *options, const struct run_request *request,
                 const struct cpu_facts *facts)
{
    if (options->all_events)
        list_counters(request->catalog);
    if (options->all_events || options->search)
        list_events(request->catalog, options->search);
    else if (options->all_groups)
        list_groups(request->catalog);
    else if (options->info)
        print_cpu_info(request->machine, facts);
    else if (options->group_help && options->groups.count)
        describe_groups(request);
    else
        return false;
    return true;
}

static void complete_request(const struct likwid_perfctr_options *options,
                             struct run_request *request)
{
    const char *expression = options->pinned ? options->pinned : options->counted;
    struct cpu_list cpus;
    if (expression)
        cpus = tool_choose_cpus(request->machine, expression, false);
    else
        or_die(idset_to_list(&lasting, &request->machine->allowed, &cpus));
    counting_choose_cpus(request, cpus, options->pinned && request->command, options->skip);
    request->pid = (pid_t)options->pid;
    request->duration_ns = options->duration_ns;
    request->interval_ns = options->interval_ns;
    if (options->turn_ns || options->interval_ns)
        request->rotation_ns = options->interval_ns ? 0 : options->turn_ns;
    counting_choose_subject(request, options->marker, options->only_command);
}

static int measure(const struct likwid_perfctr_options *options, struct run_request *request,
                   const struct cpu_facts *facts)
{
    struct likwid_report report = {
        .output = tool_output(options->output, options->csv),
        .style = {.always_statistics = options->statistics, .zero_if_undefined = options->zero},
        .regions = options->marker,
        .facts = *facts};
    complete_request(options, request);
    struct likwid_timeline timeline = {.prefix = options->prefix,
                                       .separator = options->csv ? ',' : ' '};
    if (options->interval_ns)
        timeline_join(&timeline, request);
    if (!options->output) {
        print_cpu(facts);
        fputs(DASHES, stdout);
    }

    struct cw_result *result = allocated(result_new());
    int status = counting_run(request, NULL, result);
    signal(SIGPIPE, SIG_IGN);
    notes_tell(stdout, &timeline.notes); /* scripts read its samples from stderr */
    if (result->run_count && !options->interval_ns) {
        if (!options->output)
            fputs(DASHES, stdout);
        if (!report_deliver(&report, result) && !status)
            status = EXIT_FAILURE;
    }
    result_free(result);
    return status;
}

int main(int argc, char **argv)
{
    struct likwid_perfctr_options options = {.prefix = ""};
    char **program = tool_parse("likwid-perfctr",
                                "Usage: likwid-perfctr [OPTION]... -g GROUP PROGRAM [ARGUMENT]...\n"
                                "Reads the CPUs' counters while a program runs.\n",
                                specs, &options, true, argc, argv);
    tool_set_verbosity(options.verbosity);
    refuse_unsupported(&options);
    site_program_for_cpus(options.pinned ? options.pinned : options.counted);
    const struct cw_machine *machine = tool_machine(0);
    struct cpu_facts facts;
    struct run_request request = counting_request(machine, &options.groups, &facts);
    if (options.groups.count)
        site_program_for_lua(&request);
    if (list(&options, &request, &facts))
        return finish_stdout(EXIT_SUCCESS);
    check_measurement(&options, *program);
    request.command = *program ? program : NULL;
    /* A daemon counts whole CPUs, and never one process. */
    if (!options.pid && !options.only_command && counting_suits_site(&request, &options.groups))
        site_program_for_daemon(&request, options.marker);
    return ending_pass_on(measure(&options, &request, &facts));
}
