/* pin: parses the options, and runs the program itself or through its module. */
#include <dlfcn.h>

#include "cli/launcher.h"
#include "launch/companion.h"
#include "machine/expression.h"
#include "request.h"

#define FIELD(name) offsetof(struct pin_request, name)

static const struct option_spec own_specs[] = {
    {.name = "cpus",
     .letter = 'c',
     .kind = OPTION_TEXT,
     .offset = FIELD(placement.cpus),
     .argument = "EXPR",
     .help = "the CPUs, in the order that threads take them (default: N)"},
    {.name = "pin",
     .letter = 'C',
     .kind = OPTION_TEXT,
     .offset = FIELD(placement.cpus),
     .argument = "EXPR",
     .help = "the same, as measure spells it",
     .excludes = "cpus"},
    {.name = "print",
     .letter = 'p',
     .offset = FIELD(print),
     .help = "list the domains, or the CPUs of -c, and run nothing",
     .excludes = "audit"},
    {.name = "delimiter",
     .letter = 'd',
     .kind = OPTION_TEXT,
     .offset = FIELD(delimiter),
     .argument = "TEXT",
     .help = "what -p puts between CPUs (default: a comma)",
     .excludes = "json csv",
     .needs = "print"},
    {.name = "pid",
     .kind = OPTION_COUNT,
     .offset = FIELD(pid),
     .argument = "PID",
     .help = "place the threads of a running process with -c, or show them with --audit",
     .excludes = "print per-process membind interleave mem sweep np threads per-domain per-rank "
                 "no-share mpi hostfile mpi-options env dry-run",
     .needs = "cpus pin audit"},
    {0},
};

static const char usage[] = "Usage: pin [OPTION...] PROGRAM [ARGUMENT...]\n"
                            "       pin --pid PID [-c EXPR] [--audit]\n"
                            "       pin -p [-c EXPR]\n"
                            "Runs a program with each thread on a CPU of its own.\n";

static const char epilogue[] =
    "Domains: N node, S socket, D die, C last-level cache, M NUMA node,\n"
    "K kind of core, G near a GPU.\n"
    "\n"
    "Examples:\n"
    "  pin -c 0,2,4-7 ./app             these CPUs, by the system's numbers\n"
    "  pin -c S1:0-3 ./app              the first four cores of socket 1\n"
    "  pin -c S0:0-1@S1:0-1 -i ./app    two cores of each, memory interleaved\n"
    "  pin -c M:scatter:8 --audit ./app eight CPUs dealt over the NUMA nodes\n";

static void check_purpose(const struct pin_request *request)
{
    const struct common_options *common = &request->common;
    if (request->print && *request->argv)
        die_usage("-p runs no program; drop it or '%s'", *request->argv);
    if (request->print)
        return;
    if (common->input)
        die_usage("no program can run on a saved machine; --input goes with -p");
    if (request->pid && *request->argv)
        die_usage("--pid runs no program; drop it or '%s'", *request->argv);
    if (!request->pid && !*request->argv)
        die_usage("name a program to run, or use -p to list the CPUs");
    if (!request->placement.audit && (common->output || common->json || common->csv))
        die_usage("there is no report to write without --audit or -p");
}

static int run_module(const struct pin_request *request)
{
    const char *path;
    or_die(companion_find(&lasting, "pin-module.so", &path));
    void *module = dlopen(path, RTLD_LAZY);
    __typeof__(pin_module_main) *entry = module ? dlsym(module, "pin_module_main") : NULL;
    if (!entry)
        die("%s", dlerror());
    return entry(request);
}

static bool needs_topology(const struct placement_options *options)
{
    return !options->cpus || !expression_is_plain(options->cpus) ||
           placement_options_touch_memory(options) || placement_options_needs(options) ||
           ranks_want_shares(&options->ranks, options->cpus);
}

int main(int argc, char **argv)
{
    static struct pin_request request;
    voice = (struct voice){.tool = "pin", .failure_status = EXIT_OWN_FAILURE};
    const struct option_table tables[] = {
        {"CPUs", own_specs, .values = &request},
        {"Placement", placement_option_specs, .values = &request.placement},
        {"Parallel jobs", rank_option_specs, .values = &request.placement.ranks},
        {"General", common_option_specs, .values = &request.common},
        {0},
    };
    char **program =
        argv + options_parse(&(struct command_line){usage, epilogue, .tables = tables}, argc, argv);
    request.argv = program;
    common_options_apply(&request.common);
    request.voice = voice;
    check_purpose(&request);
    if (request.pid)
        return run_module(&request);
    if (ranks_want_launcher(&request.placement.ranks) && !request.print) {
        request.rank_command = rank_command(&request.placement.ranks, "", NULL, program);
        if (launcher_needs_capacity(&request.placement.ranks))
            return run_module(&request);
        become_launcher(&request, 0);
    }
    rank_prepare(&request.placement.ranks, program);

    if (request.print || request.placement.audit)
        return run_module(&request);
    static struct cw_machine *machine;
    if (needs_topology(&request.placement)) {
        if (!(machine = load_by_short_path(&request)))
            return run_module(&request);
        struct placement placement = resolve_request(&request, machine);
        become_program(&request, &placement);
    }
    or_die(machine_load_bare(&machine));
    struct placement placement =
        placement_options_resolve_cpus(&lasting, &request.placement, machine);
    become_program(&request, &placement);
}
