/* likwid-topology: prints the blocks of survey.h as text, CSV or JSON. */
#include <string.h>
#include <sys/param.h>

#include "drawing.h"
#include "site_program.h"
#include "support/text.h"
#include "survey.h"

#define STARS "********************************************************************************\n"

enum { TAB = 8, INFO_COLUMN = 16, FACT_COLUMN = 24, THREE_FACTS = 3 };

struct likwid_topology_options {
    const char *output, *verbosity;
    bool caches, clock, drawing, gpus, csv;
};

static struct likwid_topology_options options;

#define FIELD(name) offsetof(struct likwid_topology_options, name)

static const struct option_spec specs[] = {
    OPTION("caches", 'c', FLAG, caches, NULL, "add each cache's details"),
    OPTION("clock", 'C', FLAG, clock, NULL, "add the nominal clock"),
    OPTION("graphical", 'g', FLAG, drawing, NULL, "add a drawing"),
    OPTION("csv", 'O', FLAG, csv, NULL, "write CSV"),
    OPTION("output", 'o', TEXT, output, "FILE", "write to FILE: .txt, .json, or else CSV"),
    OPTION("verbose", 'V', TEXT, verbosity, "LEVEL", NULL),
    OPTION("gpus", 'G', FLAG, gpus, NULL, NULL),
    {0},
};

static bool lists_cpus(const struct texts *row)
{
    return text_starts_with(row->items[0], "Socket ") || strcmp(row->items[0], "Processors:") == 0;
}

static void print_facts(FILE *stream, const struct block *block, size_t value_column)
{
    for (const struct texts *row = block->rows; row < block->rows + block->row_count; row++) {
        bool lists_groups = strcmp(row->items[0], "Cache groups:") == 0;
        fputs(row->items[0], stream);
        write_repeated(stream, '\t', (value_column - strlen(row->items[0]) + TAB - 1) / TAB);
        fputs(lists_cpus(row) ? "(" : "", stream);
        for (size_t i = 1; i < row->count; i++)
            fprintf(stream, lists_groups ? "%s( %s )" : "%s%s", i > 1 || lists_cpus(row) ? " " : "",
                    row->items[i]);
        fputs(lists_cpus(row) ? " )\n" : "\n", stream);
    }
}

static void print_ruled(FILE *stream, const struct block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        print_facts(stream, &blocks[i], FACT_COLUMN);
        fputs(DASHES, stream);
    }
}

static void print_threads(FILE *stream, const struct block *table)
{
    for (const struct texts *row = table->rows; row < table->rows + table->row_count; row++) {
        for (size_t i = 0; i < row->count; i++) {
            bool ends_heading = row == table->rows && i + 1 == row->count;
            int width = ends_heading ? 0 : (int)strlen(table->rows->items[i]) + TAB;
            fprintf(stream, "%-*s", width, row->items[i]);
        }
        putc('\n', stream);
    }
}

static void print_text(FILE *stream, const struct topology_blocks *survey)
{
    fputs(DASHES, stream);
    print_facts(stream, &survey->info, INFO_COLUMN);
    fputs(STARS "Hardware Thread Topology\n" STARS, stream);
    print_ruled(stream, &survey->counts, 1);
    print_threads(stream, &survey->threads);
    fputs(DASHES, stream);
    print_ruled(stream, &survey->sockets, 1);
    fputs(STARS "Cache Topology\n" STARS, stream);
    print_ruled(stream, survey->caches, survey->cache_count);
    fprintf(stream, STARS "NUMA Topology\n" STARS "NUMA domains:\t\t%zu\n" DASHES,
            survey->node_count);
    print_ruled(stream, survey->nodes, survey->node_count);
    if (options.drawing) {
        fputs("\n\n" STARS "Graphical Topology\n" STARS, stream);
        draw_sockets(stream, survey->machine);
    }
}

static void print_csv_block(FILE *stream, const char *kind, const struct block *block, size_t count,
                            size_t width)
{
    row_write_csv(stream, ROW(kind, block->title, PHRASE("%zu", count)), width);
    block_write_csv(stream, block, width);
}

static void print_structs(FILE *stream, const struct block *blocks, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++)
        print_csv_block(stream, "STRUCT", &blocks[i], blocks[i].row_count, width);
}

static void print_csv(FILE *stream, const struct topology_blocks *survey)
{
    size_t width = MAX(blocks_width(&survey->sockets, 1), blocks_width(&survey->threads, 1));
    width = MAX(width, blocks_width(survey->caches, survey->cache_count));
    width = MAX(width, blocks_width(survey->nodes, survey->node_count));
    print_structs(stream, &survey->info, 1, width);
    /* LIKWID did not raise this count when it added the dies. */
    print_csv_block(stream, "STRUCT", &survey->counts, THREE_FACTS, width);
    print_csv_block(stream, "TABLE", &survey->threads, survey->threads.row_count - 1, width);
    print_structs(stream, &survey->sockets, 1, width);
    print_structs(stream, survey->caches, survey->cache_count, width);
    row_write_csv(stream, ROW("NUMA domains:", PHRASE("%zu", survey->node_count)), width);
    print_structs(stream, survey->nodes, survey->node_count, width);
}

static void add_structs(json_t *document, const struct block *blocks, size_t count)
{
    for (const struct block *block = blocks; block < blocks + count; block++)
        for (const struct texts *row = block->rows; row < block->rows + block->row_count; row++)
            json_object_set_new(member_object(document, block->title), row->items[0],
                                row->count == 2 ? cell_to_json(row->items[1])
                                                : cells_to_json(row, 1));
}

static int print_json(FILE *stream, const struct topology_blocks *survey)
{
    json_t *document = allocated(json_object()), *threads = allocated(json_array());
    const struct block *table = &survey->threads;
    for (const struct texts *row = table->rows + 1; row < table->rows + table->row_count; row++) {
        json_t *thread = json_object();
        for (size_t i = 0; i < row->count; i++)
            json_object_set_new(thread, table->rows->items[i], cell_to_json(row->items[i]));
        json_array_append_new(threads, thread);
    }
    add_structs(document, &survey->info, 1);
    add_structs(document, &survey->counts, 1);
    json_object_set_new(document, table->title, threads);
    add_structs(document, &survey->sockets, 1);
    add_structs(document, survey->caches, survey->cache_count);
    add_structs(document, survey->nodes, survey->node_count);
    return write_json(stream, document);
}

static int print_survey(FILE *stream, enum output_format format, const void *survey)
{
    if (format == FORMAT_JSON)
        return print_json(stream, survey);
    (format == FORMAT_CSV ? print_csv : print_text)(stream, survey);
    return 0;
}

int main(int argc, char **argv)
{
    tool_parse("likwid-topology",
               "Usage: likwid-topology [OPTION]...\n"
               "Shows this node's threads, caches and NUMA domains.\n",
               specs, &options, false, argc, argv);
    tool_set_verbosity(options.verbosity);
    if (options.gpus) {
        site_program_take_over("-G");
        die("-G (--gpus) is not supported; topo --io lists the GPUs");
    }
    struct output output = tool_output(options.output, options.csv);
    const struct cw_machine *machine = tool_machine(options.caches ? MACHINE_CACHE_DETAIL : 0);
    struct topology_blocks survey = survey_machine(machine, options.clock, options.caches);
    or_die(output_write(&output, print_survey, &survey));
    return EXIT_SUCCESS;
}
