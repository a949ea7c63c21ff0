/* likwid-mpirun: the front end, and each of the ranks that it has the launcher start. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/launcher.h"
#include "counting.h"
#include "launch/ending.h"
#include "launch/start.h"
#include "mpi/collection.h"
#include "rank_layout.h"
#include "report.h"
#include "site_program.h"
#include "support/job.h"

struct likwid_mpirun_options {
    struct rank_options ranks;
    struct rank_layout layout;
    struct texts groups;
    const char *skip, *output, *openmp, *address;
    bool marker, csv, statistics, debug, verbose_ranks, is_rank, ignored;
};

#define FIELD(name) offsetof(struct likwid_mpirun_options, name)

static const struct option_spec specs[] = {
    OPTION("np", 'n', COUNT, ranks.count, "N", "start N ranks in all"),
    OPTION("nperdomain", 0, TEXT, layout.per_domain, "K:N[:T]",
           "put N ranks, of T threads, in each domain of a kind: N, S, D, C or M"),
    OPTION("pin", 0, TEXT, layout.expressions, "E1_E2...", "the CPUs of each rank of a host"),
    OPTION("tpp", 't', TEXT, layout.threads, "N[:ORDER]",
           "threads a rank; the order is spread (cores first) or close"),
    OPTION("dist", 0, TEXT, layout.distance, "N[:ORDER]",
           "CPUs from one rank's first to the next's"),
    OPTION("mpi", 0, TEXT, ranks.mpi, "LAUNCHER", "openmpi, intelmpi, mvapich2, mpich or slurm"),
    OPTION("hostfile", 0, TEXT, ranks.hostfile, "FILE", "the hosts (default: the allocation's)"),
    OPTION("mpiopts", 0, TEXTS, ranks.launcher_options, "WORDS",
           "further options for the launcher"),
    OPTION("env", 'e', TEXTS, ranks.variables, "NAME[=VALUE]", "a variable for the ranks"),
    OPTION("skip", 's', TEXT, skip, "MASK", "give no CPU to the threads in this hexadecimal mask"),
    OPTION("group", 'g', TEXTS, groups, "GROUP", "a group, or EVENT:COUNTER,...; may be repeated"),
    OPTION("marker", 'm', FLAG, marker, NULL, "count the regions that the program marks"),
    OPTION("csv", 'O', FLAG, csv, NULL, "write CSV"),
    OPTION("stats", 0, FLAG, statistics, NULL, "write the STAT tables for one CPU too"),
    OPTION("debug", 'd', FLAG, debug, NULL, "show the launcher's command"),
    OPTION("ld", 0, FLAG, verbose_ranks, NULL, "have each rank say what it does"),
    OPTION("omp", 0, TEXT, openmp, "RUNTIME", "accepted; helper threads are known without it"),
    OPTION("force", 'f', FLAG, ignored, NULL, "accepted; the kernel shares the counters out"),
    OPTION("output", 'o', TEXT, output, "FILE", NULL),
    OPTION("as-rank", 0, FLAG, is_rank, NULL, NULL),
    OPTION("collect", 0, TEXT, address, "ADDRESS", NULL),
    OPTION("escaped", 0, FLAG, ranks.escaped, NULL, NULL),
    {0},
};

static const struct cw_machine *machine;

/* The first rank on a socket counts its shared units, for all the ranks there. */
static void share_units(struct run_request *request, const struct cpu_list *shares, unsigned count,
                        unsigned place)
{
    struct idset taken = {0}, ours = {0}, served = {0};
    for (unsigned rank = 0; rank < count; rank++) {
        for (size_t i = 0; i < shares[rank].count; i++) {
            unsigned cpu = shares[rank].cpus[i], socket = machine_cpu(machine, cpu)->socket;
            if (rank == place && !idset_has(&taken, socket))
                or_die(idset_add(&lasting, &ours, socket));
            or_die(idset_add(&lasting, &taken, socket));
            if (idset_has(&ours, socket))
                or_die(idset_add(&lasting, &served, cpu));
        }
    }
    struct cpu_list *cpus = NEW(struct cpu_list, 1);
    or_die(idset_to_list(&lasting, &served, cpus));
    request->plan.cpus = cpus;
    request->units_elsewhere = !cpus->count;
}

static int run_rank(const struct likwid_mpirun_options *options, char **program)
{
    struct rank rank = job_member();
    if (rank.local_number < 0)
        die("the launcher did not tell this process its place on the host");
    unsigned place = (unsigned)rank.local_number;
    unsigned count = rank_count_to_divide(rank);
    voice.verbose = options->verbose_ranks;
    voice.quiet = rank.number > 0 && !voice.verbose;
    rank_prepare(&options->ranks, program);
    rank_guard_placement(&options->ranks);
    setenv("LIKWID_SILENT", "true", true);
    struct cpu_list *shares = rank_layout_divide(&options->layout, machine, count);
    if (!options->address) {
        struct placement placement = tool_place(machine, shares[place], options->skip, 0, false);
        tool_become(&placement, program);
    }

    struct cpu_facts facts;
    struct run_request request = counting_request(machine, &options->groups, &facts);
    request.command = program;
    counting_choose_cpus(&request, shares[place], true, options->skip);
    counting_choose_subject(&request, options->marker, true);
    share_units(&request, shares, count, place);
    struct cw_result *result = allocated(result_new());
    int status = counting_run(&request, NULL, result);
    /* A launcher that ends the job because of another rank gives us a moment to report. */
    signal(SIGTERM, SIG_IGN);
    if (result->run_count)
        or_die(courier_send(options->address, result));
    result_free(result);
    return status;
}

static char **command_for(struct likwid_mpirun_options *options, const char *role, char **program)
{
    struct rank_options *ranks = &options->ranks;
    if (!ranks->hostfile)
        ranks->hostfile = getenv(getenv("PBS_NODEFILE") ? "PBS_NODEFILE" : "LOADL_HOSTFILE");
    struct launcher_job job = {.options = ranks,
                               .pool = "N",
                               .rank_command = rank_command(ranks, "mpiopts output", role, program),
                               .per_host = rank_layout_capacity(&options->layout, machine)};
    return launcher_command(&job);
}

/* This host stands for those of the ranks. */
static void leave_to_site(const struct likwid_mpirun_options *options, char **program)
{
    const char *remote_shell = getenv("LIKWID_MPI_CONNECT");
    if (remote_shell && *remote_shell && strcmp(remote_shell, "ssh") != 0)
        site_program_take_over("LIKWID_MPI_CONNECT");
    if (!options->groups.count || !site_program_exists())
        return;
    struct cpu_facts facts;
    struct run_request request = counting_request(machine, &options->groups, &facts);
    request.command = program;
    site_program_for_lua(&request);
    if (counting_suits_site(&request, &options->groups))
        site_program_for_daemon(&request, options->marker);
}

static int run_front_end(struct likwid_mpirun_options *options, char **program)
{
    voice.verbose = options->debug;
    if (!options->ranks.count && !options->layout.per_domain && !options->layout.expressions)
        die_usage("one of -np, -nperdomain and -pin is needed");
    if (options->marker && !options->groups.count)
        die_usage("-m needs -g");
    leave_to_site(options, program);
    if (options->output)
        say_note("-o is ignored; redirect the standard output instead");
    if (!options->groups.count) {
        char **command = command_for(options, "--as-rank", program);
        start_in_place(&lasting, &(struct placement){0}, command);
        die_of_last_error();
    }
    struct likwid_report report = {
        .output = tool_output(NULL, options->csv),
        .style = {.by_rank = true, .always_statistics = options->statistics},
        .regions = options->marker};
    struct collection collection = {.deliver = report_deliver, .context = &report};
    collection_choose_folder(&collection, NULL);
    const char *role = courier_option(&collection.courier);
    return collection_run(&collection, command_for(options, role, program));
}

int main(int argc, char **argv)
{
    struct likwid_mpirun_options options = {0};
    char **program = tool_parse("likwid-mpirun",
                                "Usage: likwid-mpirun [OPTION]... PROGRAM [ARGUMENT]...\n"
                                "Starts an MPI program with its ranks pinned, and measures it.\n",
                                specs, &options, true, argc, argv);
    if (!*program)
        die_usage("name the program whose ranks are to be started");
    rank_layout_check(&options.layout);
    machine = tool_machine(MACHINE_WHOLE_CPUSET);
    return ending_pass_on(options.is_rank || options.address ? run_rank(&options, program)
                                                             : run_front_end(&options, program));
}
