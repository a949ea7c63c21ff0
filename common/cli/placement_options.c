#include "cli/placement_options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include <corewise/base.h>

#include "cli/message.h"
#include "launch/environment.h"
#include "machine/expression.h"
#include "placement/nodes.h"
#include "placement/room.h"
#include "support/job.h"

#define FIELD(name) offsetof(struct placement_options, name)

const struct option_spec placement_option_specs[] = {
    {.name = "set-only",
     .offset = FIELD(set_only),
     .help = "keep the program on the CPUs, but let its threads move among them",
     .excludes = "skip"},
    {.name = "per-thread",
     .offset = FIELD(per_thread),
     .help = "pin each thread even of Java, Go, Node and .NET, which otherwise share the CPUs",
     .excludes = "set-only"},
    {.name = "per-process",
     .offset = FIELD(per_process),
     .help = "give a CPU to each process that the program starts, and not to each thread",
     .excludes = "set-only per-thread skip"},
    {.name = "skip",
     .letter = 's',
     .kind = OPTION_TEXT,
     .offset = FIELD(skip),
     .argument = "MASK",
     .help = "give no CPU to the threads in this hexadecimal mask; bit 0 is the first created"},
    {.name = "membind",
     .letter = 'm',
     .offset = FIELD(bind),
     .help = "take memory only from the NUMA nodes of the CPUs",
     .excludes = "interleave"},
    {.name = "interleave",
     .letter = 'i',
     .offset = FIELD(interleave),
     .help = "spread memory over those nodes, page by page"},
    {.name = "mem",
     .kind = OPTION_TEXT,
     .offset = FIELD(memory),
     .argument = "NODES",
     .help = "use these nodes instead: M1, M0-3, all, or the nearest dram, hbm, nvm, cxl or gpu"},
    {.name = "sweep",
     .letter = 'S',
     .offset = FIELD(sweep),
     .help = "first push cached files out of those nodes"},
    {.name = "audit",
     .offset = FIELD(audit),
     .help = "afterwards show where each thread ran and where the pages lay"},
    {0},
};

unsigned placement_options_needs(const struct placement_options *options)
{
    if (!options->cpus && !ranks_want_shares(&options->ranks, NULL))
        return 0;
    /* What the user asks for replaces an MPI launcher's default binding. */
    return (options->cpus ? expression_needs(options->cpus) : 0) |
           ranks_machine_needs(&options->ranks) | (job_rank() >= 0 ? MACHINE_WHOLE_CPUSET : 0);
}

bool placement_options_touch_memory(const struct placement_options *options)
{
    return options->bind || options->interleave || options->memory || options->sweep;
}

static uint64_t read_skip_mask(const char *text)
{
    char *rest;
    errno = 0;
    uint64_t mask = strtoull(text, &rest, 16);
    if (!isxdigit((unsigned char)*text) || *rest || errno)
        die_usage("--skip needs a hexadecimal mask of up to 64 bits, such as 0x1, not '%s'", text);
    return mask;
}

static struct placement placement_on(const struct placement_options *options, struct cpu_list cpus)
{
    const char *refinement = options->skip          ? "skip"
                             : options->set_only    ? "set-only"
                             : options->per_thread  ? "per-thread"
                             : options->per_process ? "per-process"
                                                    : NULL;
    if (!cpus.count && refinement)
        die_usage("--%s needs CPUs to pin to", refinement);
    struct placement placement = {
        .expression = options->cpus,
        .cpus = cpus,
        .set_only = options->set_only,
        .per_thread = options->per_thread || options->skip,
        .per_process = options->per_process,
        .skip_mask = options->skip ? read_skip_mask(options->skip) : 0,
        .sweep = options->sweep,
        .audit = options->audit,
        .quiet = voice.quiet,
    };
    const char *overruled = options->is_running ? NULL : environment_overruled(&placement);
    if (overruled)
        say_note("the CPU list overrules %s; --set-only would leave it in charge", overruled);
    return placement;
}

static void choose_memory(struct arena *arena, const struct placement_options *options,
                          const struct cw_machine *machine, struct placement *placement)
{
    if (options->interleave)
        placement->memory_policy = MEMORY_POLICY_INTERLEAVE;
    else if (options->bind || options->memory)
        placement->memory_policy = MEMORY_POLICY_BIND;
    else if (!options->sweep)
        return;

    struct idset chosen = {0}, *nodes = &placement->memory_nodes;
    or_die(idset_add_list(arena, &chosen, &placement->cpus));
    const struct idset *cpus = placement->cpus.count ? &chosen : &machine->allowed;
    const char *note = NULL;
    if (!options->memory)
        or_die(nodes_of_cpus(machine, arena, cpus, nodes, &note));
    else if (nodes_from_text(machine, arena, cpus, options->memory, nodes) < 0)
        die("--mem: %s", cw_last_error());
    if (note)
        say_note("%s", note);
    if (options->sweep && machine->live && room_is_short_of(nodes))
        say_note("this job's memory limit is too low for a full sweep; cached files may stay");
    say_detail("memory nodes, by the kernel's numbers: %s",
               (char *)allocated(idset_text(arena, nodes)));
}

struct placement placement_options_resolve_cpus(struct arena *arena,
                                                const struct placement_options *options,
                                                const struct cw_machine *machine)
{
    struct cpu_list cpus = {0}, host_cpus = {0};
    if (ranks_want_shares(&options->ranks, options->cpus))
        cpus = rank_share(arena, &options->ranks, options->cpus, machine, &host_cpus);
    else if (options->cpus)
        or_die(expression_resolve(machine, arena, options->cpus, &cpus));
    if (cpus.count) {
        rank_guard_placement(&options->ranks);
        say_detail("CPUs, in order: %s", (char *)allocated(cpu_list_text(arena, &cpus)));
    }
    struct placement placement = placement_on(options, cpus);
    placement.host_cpus = host_cpus;
    if (host_cpus.count)
        placement.expression = NULL;
    return placement;
}

struct placement placement_options_resolve(struct arena *arena,
                                           const struct placement_options *options,
                                           const struct cw_machine *machine)
{
    struct placement placement = placement_options_resolve_cpus(arena, options, machine);
    choose_memory(arena, options, machine, &placement);
    return placement;
}
