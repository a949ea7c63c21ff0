/* likwid-pin: LIKWID's options and CPU expressions, on the same placement as pin. */
#include <stdlib.h>

#include "cpu_string.h"
#include "site_program.h"
#include "tool.h"

struct likwid_pin_options {
    const char *cpus, *delimiter, *skip, *verbosity, *ignored;
    bool print, interleave, bind, sweep, quiet, per_thread;
};

#define FIELD(name) offsetof(struct likwid_pin_options, name)

static const struct option_spec specs[] = {
    OPTION("cpus", 'c', TEXT, cpus, "EXPR", "the CPUs to use (default: N); -C is the same"),
    OPTION("pin", 'C', TEXT, cpus, "EXPR", NULL),
    OPTION("print", 'p', FLAG, print, NULL, "list the domains, or the CPUs of -c; run nothing"),
    OPTION("delimiter", 'd', TEXT, delimiter, "TEXT", "what -p puts between CPUs"),
    OPTION("interleave", 'i', FLAG, interleave, NULL, "spread memory over the CPUs' NUMA nodes"),
    OPTION("membind", 'm', FLAG, bind, NULL, "take memory only from those nodes"),
    OPTION("sweep", 'S', FLAG, sweep, NULL, "first push cached files out of those nodes"),
    OPTION("skip", 's', TEXT, skip, "MASK", "give no CPU to the threads in this hexadecimal mask"),
    OPTION("per-thread", 0, FLAG, per_thread, NULL, "pin each thread even of Java, Go, Node, .NET"),
    OPTION("quiet", 'q', FLAG, quiet, NULL, "leave out notes"),
    OPTION("verbose", 'V', TEXT, verbosity, "LEVEL", "above 0, say what is being done"),
    OPTION("type", 't', TEXT, ignored, "TYPE", NULL),
    {0},
};

static void print_domains(const struct cw_machine *machine, const char *delimiter)
{
    for (size_t i = 0; i < machine->domain_count; i++) {
        struct cpu_list cpus;
        or_die(cpu_string_domain(machine, &lasting, &machine->domains[i], false, &cpus));
        printf("Domain %s:\n\t%s\n\n", machine->domains[i].name, joined_cpus(&cpus, delimiter));
    }
}

int main(int argc, char **argv)
{
    struct likwid_pin_options options = {.delimiter = ","};
    char **program = tool_parse("likwid-pin",
                                "Usage: likwid-pin [OPTION]... PROGRAM [ARGUMENT]...\n"
                                "Runs a program with each of its threads on a CPU of a list.\n",
                                specs, &options, true, argc, argv);
    tool_set_verbosity(options.verbosity);
    voice.quiet = options.quiet;
    if (options.interleave && options.bind)
        die_usage("-i and -m cannot be used together");
    if (!options.print && !*program)
        die_usage("name the program to run");
    site_program_for_cpus(options.cpus);
    const struct cw_machine *machine = tool_machine(0);
    if (options.print && !options.cpus) {
        print_domains(machine, options.delimiter);
        return finish_stdout(EXIT_SUCCESS);
    }
    struct cpu_list cpus =
        tool_choose_cpus(machine, options.cpus ? options.cpus : "N", voice.quiet);
    if (options.print) {
        puts(joined_cpus(&cpus, options.delimiter));
        return finish_stdout(EXIT_SUCCESS);
    }

    char memory = (char)(options.interleave ? 'i' : options.bind ? 'm' : 0);
    if (memory && machine->node_count < 2) {
        if (!options.quiet)
            printf("There is only one NUMA domain, so -%c changes nothing\n", memory);
        memory = 0;
    }
    if (options.quiet)
        setenv("LIKWID_SILENT", "true", true);
    struct placement placement = tool_place(machine, cpus, options.skip, memory, options.sweep);
    placement.per_thread |= options.per_thread;
    tool_become(&placement, program);
}
