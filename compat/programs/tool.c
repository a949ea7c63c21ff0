#include "tool.h"

#include <stdlib.h>
#include <string.h>

#include "cli/load_machine.h"
#include "cli/placement_options.h"
#include "cpu_string.h"
#include "events/inventory.h"
#include "labels.h"
#include "launch/start.h"
#include "site_program.h"
#include "support/clock.h"
#include "support/text.h"

/* The release whose layouts these programs have. */
#define LIKWID_RELEASE "5.5.1"

enum { CLOCK_SAMPLE_NS = 1000000 };

char **tool_parse(const char *name, const char *usage, const struct option_spec *specs,
                  void *values, bool runs_program, int argc, char **argv)
{
    static char *help[] = {"", "-h", NULL};
    voice.tool = name;
    site_program_keep_words(argc, argv);
    const struct option_table tables[] = {{.title = "Options", specs, values}, {0}};
    const struct command_line line = {
        .usage = usage,
        .epilogue = "This is Corewise under LIKWID's name; docs/likwid.md has the differences.\n",
        .tables = tables,
        .version =
            PHRASE("%s -- Version " LIKWID_RELEASE " (commit: Corewise %s)", name, cw_version()),
        .lenient = true};
    if (runs_program && argc < 2)
        options_parse(&line, 2, help);
    return argv + options_parse(&line, argc, argv);
}

void tool_set_verbosity(const char *level)
{
    if (level && (strlen(level) != 1 || !strchr("0123", *level)))
        die_usage("-V takes a level from 0 to 3, not '%s'", level);
    voice.verbose = level && *level != '0';
}

const struct cw_machine *tool_machine(unsigned flags)
{
    static struct cw_machine *machine;
    if (!machine)
        machine = load_machine(NULL, cpu_string_needs() | flags);
    return machine;
}

struct cpu_list tool_choose_cpus(const struct cw_machine *machine, const char *expression,
                                 bool silent)
{
    struct cpu_choice choice;
    silent |= getenv("LIKWID_SILENT") != NULL;
    int result = cpu_string_resolve(machine, &lasting, expression, silent, &choice);
    if (choice.is_logical && !silent)
        printf("INFO: only %zu CPUs are allowed here, so the list counts among them\n",
               idset_count(&machine->allowed));
    for (size_t i = 0; i < choice.warning_count; i++)
        say_error("%s", choice.warnings[i]);
    or_die(result);
    return choice.cpus;
}

const char *joined_cpus(const struct cpu_list *cpus, const char *separator)
{
    return allocated(cpu_list_join(&lasting, cpus, separator));
}

struct placement tool_place(const struct cw_machine *machine, struct cpu_list cpus,
                            const char *skip, char memory, bool sweep)
{
    const char *asked = getenv("OMP_NUM_THREADS");
    uint64_t threads;
    if (asked && text_to_u64(asked, &threads) && threads && threads < cpus.count) {
        say_note("OMP_NUM_THREADS is %s, so only that many of the CPUs are used", asked);
        cpus.count = threads;
    }
    const struct placement_options options = {.cpus = joined_cpus(&cpus, ","),
                                              .skip = skip,
                                              .interleave = memory == 'i',
                                              .bind = memory == 'm',
                                              .sweep = sweep,
                                              .ranks.no_share = true};
    struct placement placement = placement_options_resolve(&lasting, &options, machine);
    setenv("CILK_NWORKERS", PHRASE("%zu", cpus.count), false);
    setenv("LIKWID_PIN", options.cpus, true);
    setenv("LIKWID_HWTHREADS", options.cpus, true);
    if (skip)
        setenv("LIKWID_SKIP", PHRASE("0x%llx", (unsigned long long)placement.skip_mask), true);
    return placement;
}

void tool_become(const struct placement *placement, char *const *argv)
{
    setenv("LIKWID_NO_ACCESS", "1", true);
    fflush(stdout);
    int status = start_in_place(&lasting, placement, argv);
    say_error("%s", cw_last_error());
    exit(status == EXIT_OWN_FAILURE ? EXIT_FAILURE : status);
}

struct cpu_facts tool_cpu_facts(const struct cw_machine *machine, struct catalog *catalog)
{
    struct cpu_description cpu;
    or_die(inventory_cpu(catalog, &lasting, &cpu));
    const char *type = cpu_type_name(cpu.likwid, cpu.file ? cpu.title : "Unknown processor");
    const char *brand = machine->identity.brand;
    return (struct cpu_facts){*brand ? allocated(text_printable(&lasting, brand)) : type, type,
                              cpu.likwid};
}

const char *clock_phrase(double hz, int decimals)
{
    if (hz <= 0) {
        struct instant start = clock_instant();
        nanosleep(&(struct timespec){.tv_nsec = CLOCK_SAMPLE_NS}, NULL);
        hz = clock_nominal_hz(start, clock_instant());
    }
    return hz > 0 ? PHRASE("%.*f GHz", decimals, hz / 1e9) : "-";
}

const char *translated(const char *message)
{
    return allocated(in_likwid_terms(&lasting, allocated(message)));
}

struct output tool_output(const char *file, bool csv)
{
    struct output output = {.format = csv || file ? FORMAT_CSV : FORMAT_TEXT, .stream = stdout};
    if (!file)
        return output;
    or_die(output_expand(&lasting, file, &output.path));
    enum output_format named = output_format_of(output.path);
    if (named != FORMAT_JSON && named != FORMAT_TEXT && !text_ends_with(output.path, ".csv"))
        site_program_for_filter(output.path);
    if (named == FORMAT_XML)
        die("-o %s: LIKWID's XML filter is not supported; use .json, .csv or .txt", file);
    if (named == FORMAT_JSON || (named == FORMAT_TEXT && !csv))
        output.format = named;
    or_die(output_check(output.path));
    return output;
}

bool tool_deliver(const struct output *output, output_writer *writer, const void *context)
{
    int status = output_write(output, writer, context);
    /* A reader such as head has all that it wanted. */
    if (status >= 0 || status == -EPIPE)
        return true;
    say_error("%s; the result follows here instead", cw_last_error());
    writer(stderr, output->format, context);
    return false;
}
