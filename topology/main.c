/* topo: what is in this node? */
#include <stdlib.h>

#include "cli/common_options.h"
#include "cli/load_machine.h"
#include "machine/expression.h"
#include "support/clock.h"
#include "view.h"
#include "words.h"

#define FIELD(name) offsetof(struct view, name)

static const struct option_spec view_specs[] = {
    {.name = "threads",
     .letter = 't',
     .offset = FIELD(threads),
     .help = "add a table of every hardware thread, and fold no domains"},
    {.name = "caches",
     .letter = 'c',
     .offset = FIELD(caches),
     .help = "add instruction caches, and each cache's ways, sets and line size"},
    {.name = "clock", .letter = 'C', .offset = FIELD(clock), .help = "add clocks and governors"},
    {.name = "io",
     .offset = FIELD(io),
     .help = "add GPUs, network cards and disks, with their nearest domains"},
    {.name = "draw",
     .letter = 'g',
     .offset = FIELD(drawing),
     .help = "draw sockets, caches and cores",
     .excludes = "json csv"},
    {.name = "highlight",
     .kind = OPTION_TEXT,
     .offset = FIELD(highlight),
     .argument = "EXPR",
     .help = "draw where the threads of a CPU expression land"},
    {0},
};

static void parse_command_line(int argc, char **argv, struct view *view,
                               struct common_options *common)
{
    const struct option_table tables[] = {
        {.title = "What to show", .specs = view_specs, .values = view},
        {.title = "Input and output", .specs = common_option_specs, .values = common},
        {0},
    };
    const struct command_line line = {
        .usage = "Usage: topo [OPTION]...\n"
                 "Show a node's sockets, cores, caches and NUMA nodes.\n",
        .epilogue = "Examples:\n"
                    "  topo --highlight S:scatter:8   where would these 8 threads run?\n"
                    "  topo -o node.svg               a picture\n"
                    "  topo -o node.xml               save the machine, for --input elsewhere\n",
        .tables = tables,
    };
    int first_word = options_parse(&line, argc, argv);
    if (first_word < argc)
        die_usage("unexpected argument '%s'; to read a saved machine, use --input FILE",
                  argv[first_word]);
    common_options_apply(common);
}

static unsigned contents_needed(const struct view *view, enum output_format format)
{
    unsigned flags = MACHINE_CACHES | MACHINE_KINDS;
    if (view->caches || format & (FORMAT_JSON | FORMAT_CSV))
        flags |= MACHINE_CACHE_DETAIL;
    if (view->io)
        flags |= MACHINE_DEVICES;
    if (format == FORMAT_XML)
        flags |= MACHINE_XML;
    return view->highlight ? flags | expression_needs(view->highlight) : flags;
}

static void land_threads(struct view *view)
{
    const struct cw_machine *machine = view->machine;
    struct cpu_list list;
    or_die(expression_resolve(machine, &lasting, view->highlight, &list));
    view->landed = NEW(struct cpu_list, machine->cpu_count);
    for (unsigned thread = 0; thread < list.count; thread++) {
        const struct machine_cpu *cpu = machine_cpu(machine, list.cpus[thread]);
        or_die(cpu_list_append(&lasting, &view->landed[cpu - machine->cpus], thread));
    }
}

static void write_text(FILE *stream, const struct view *view)
{
    bool drawing = view->drawing || view->highlight;
    print_heading(stream, view);
    if (!drawing)
        print_domains(stream, view);
    if (!drawing || view->caches)
        print_caches(stream, view);
    if (drawing)
        draw_in_terminal(stream, view);
    else
        print_memory(stream, view);
    if (view->clock)
        print_clocks(stream, view);
    if (view->io)
        print_devices(stream, view);
    if (view->threads)
        print_threads(stream, view);
}

static int write_view(FILE *stream, enum output_format format, const void *context)
{
    const struct view *view = context;
    if (format == FORMAT_JSON)
        write_json(stream, view);
    else if (format == FORMAT_CSV)
        write_csv(stream, view);
    else if (format == FORMAT_SVG)
        draw_svg(stream, view);
    else if (format == FORMAT_XML)
        fputs(view->machine->xml, stream);
    else
        write_text(stream, view);
    return 0;
}

int main(int argc, char **argv)
{
    voice.tool = "topo";
    struct instant start = clock_instant();
    struct view view = {0};
    struct common_options common = {0};
    parse_command_line(argc, argv, &view, &common);
    struct output output =
        common_options_output(&lasting, &common, stdout,
                              FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON | FORMAT_XML | FORMAT_SVG);
    if (view.drawing && output.format & (FORMAT_CSV | FORMAT_JSON | FORMAT_XML))
        say_note("-g has no effect on %s; a drawing comes as text or as .svg",
                 output_suffix(output.format));

    struct cw_machine *machine = load_machine(common.input, contents_needed(&view, output.format));
    view.machine = machine;
    say_detail("read %s: %s", common.input ? common.input : "this machine",
               machine_summary(machine));
    if (view.highlight)
        land_threads(&view);
    if (view.clock && machine->live)
        view.nominal_hz = clock_nominal_hz(start, clock_instant());
    or_die(output_write(&output, write_view, &view));

    machine_free(machine);
    return finish_stdout(EXIT_SUCCESS);
}
