/* What a profile has besides its functions: the hottest lines, and who calls whom. */
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/call_tree.h"
#include "document/functions.h"
#include "document/sheets.h"
#include "report/builders.h"

enum { LINES_OF_FUNCTION = 5, CALLERS_OF_FUNCTION = 2, LONGEST_SOURCE = 44, MOST_CALL_ROWS = 500 };
enum { LINE_SHARE, LINE_MARGIN, LINE_SOURCE, LINE_COLUMNS };
enum { INCLUSIVE_SHARE, INCLUSIVE_MARGIN, OWN_SHARE, CALLERS, CALL_COLUMNS };
static const double LEAST_SHARE = 0.01;

static void fill_samples(struct document *document, struct grid_cell *cells,
                         const struct profile *profile, uint64_t samples)
{
    const struct value amount = {CW_STATUS_SAMPLED, .number = (double)samples, .coverage = 1,
                                 .margin =
                                     samples_margin((double)samples, (double)profile->samples)};
    fill_share(document, cells, &amount, (double)profile->samples);
}

/* The samples of a function, a line or a caller. */
struct weighed {
    const char *name;
    uint64_t samples, own;
    size_t index;
};

static int heavier_first(const void *a, const void *b)
{
    const struct weighed *x = a, *y = b;
    if (x->samples != y->samples)
        return ORDER_OF(y->samples, x->samples);
    return ORDER_OF(x->index, y->index);
}

static bool is_shown(const struct document *document, const struct profile *profile,
                     const struct weighed *list, size_t rank, size_t most)
{
    double samples = (double)list[rank].samples, all = (double)profile->samples;
    return list[rank].samples && (document->is_verbose || !rank ||
                                  (rank < most && samples >= LEAST_SHARE * all &&
                                   samples > samples_margin(samples, all)));
}

static size_t number_name(struct document *document, struct weighed *list, const char *name)
{
    size_t number =
        (size_t)document_check(document, name_index_number(&document->names, "%s", name));
    list[number].name = name;
    list[number].index = number;
    return number;
}

static const char *source_words(struct document *document, const struct profile_line *line)
{
    const char *text = line->text ? line->text : "";
    if (line->inlined)
        text = document_text(document, "[%s] %s", function_words(document, line->inlined), text);
    size_t length = LONGEST_SOURCE - 3;
    if (strlen(text) <= LONGEST_SOURCE || document->is_verbose || document->has_appendix)
        return *text ? text : NULL;
    while ((text[length] & 0xC0) == 0x80)
        length--;
    return document_text(document, "%.*s...", (int)length, text);
}

static void describe_lines_of(struct document *document, const struct profile *profile,
                              const struct weighed *function, struct weighed *lines)
{
    static const char *const titles[LINE_COLUMNS] = {"time", "+-", "source"};
    size_t count = 0;
    for (size_t i = 0; i < profile->line_count; i++)
        if (strcmp(profile->lines[i].function, function->name) == 0)
            lines[count++] = (struct weighed){.samples = profile->lines[i].samples, .index = i};
    qsort(lines, count, sizeof *lines, heavier_first);
    const char *name = function_words(document, function->name);
    if (count == 1 && !profile->lines[lines->index].number) {
        document_add_notice(document, "no lines",
                            document_text(document,
                                          "%s has no debug information; compile it with -g, or "
                                          "install its package's debug symbols.",
                                          name),
                            false);
        return;
    }
    document_add_fact(document, "Function", name);
    struct grid *grid = document_add_grid(document, "Line", titles, LINE_COLUMNS);
    grid->columns[LINE_SOURCE].is_text = true;
    for (size_t i = 0; i < count && is_shown(document, profile, lines, i, LINES_OF_FUNCTION); i++) {
        const struct profile_line *line = &profile->lines[lines[i].index];
        const char *slash = document->is_verbose ? NULL : strrchr(line->file, '/');
        struct grid_row *row = document_add_row(
            document, grid,
            line->number
                ? document_text(document, "%s:%u", slash ? slash + 1 : line->file, line->number)
                : "[unknown]");
        fill_samples(document, row->cells + LINE_SHARE, profile, line->samples);
        row->cells[LINE_SOURCE].text = source_words(document, line);
    }
}

static void describe_lines(struct document *document, const struct profile *profile)
{
    size_t count = profile->line_count;
    struct weighed *functions = DOCUMENT_NEW(document, struct weighed, count);
    struct weighed *lines = DOCUMENT_NEW(document, struct weighed, count);
    name_index_release(&document->names);
    for (size_t i = 0; i < count; i++)
        functions[number_name(document, functions, profile->lines[i].function)].samples +=
            profile->lines[i].samples;
    qsort(functions, count, sizeof *functions, heavier_first);
    document_add_chapter(document, "Hottest lines, sampled", CHAPTER_MAIN);
    for (size_t i = 0; i < count && is_shown(document, profile, functions, i, FEW_FUNCTIONS); i++)
        describe_lines_of(document, profile, &functions[i], lines);
}

/* The frames with their functions' numbers. A recursion counts at its outermost frame. */
struct call_graph {
    const struct profile *profile;
    size_t *function;
    uint64_t *inclusive; /* 0 within a recursion */
    struct weighed *functions;
};

static struct call_graph make_graph(struct document *document, const struct profile *profile)
{
    enum { DEEPEST_SEARCH = 10000 };
    size_t count = profile->frame_count;
    struct call_graph graph = {
        profile, DOCUMENT_NEW(document, size_t, count),
        document_need(document, profile_inclusive(&document->arena, profile)),
        DOCUMENT_NEW(document, struct weighed, count)};
    name_index_release(&document->names);
    for (size_t i = 0; i < count; i++) {
        size_t function = number_name(document, graph.functions, profile->frames[i].name);
        graph.function[i] = function;
        for (size_t at = profile->frames[i].caller, depth = 0;
             at != NO_INDEX && graph.inclusive[i] && depth < DEEPEST_SEARCH;
             at = profile->frames[at].caller, depth++)
            if (graph.function[at] == function)
                graph.inclusive[i] = 0;
        graph.functions[function].samples += graph.inclusive[i];
        graph.functions[function].own += profile->frames[i].samples;
    }
    return graph;
}

/* "solve 80%, setup 20%" */
static const char *callers_words(struct document *document, const struct call_graph *graph,
                                 const struct weighed *function)
{
    const struct profile *profile = graph->profile;
    arena_release(&document->scratch);
    uint64_t *by_caller =
        document_need(document, ARENA_NEW(&document->scratch, uint64_t, profile->frame_count));
    for (size_t i = 0; i < profile->frame_count; i++)
        if (graph->function[i] == function->index && profile->frames[i].caller != NO_INDEX)
            by_caller[graph->function[profile->frames[i].caller]] += graph->inclusive[i];
    const char *words = NULL;
    for (size_t shown = 0; shown < CALLERS_OF_FUNCTION; shown++) {
        size_t most = 0;
        for (size_t i = 0; i < profile->frame_count; i++)
            most = by_caller[i] > by_caller[most] ? i : most;
        uint64_t percent = (100 * by_caller[most] + function->samples / 2) / function->samples;
        if (!percent)
            break;
        const char *name = function_words(document, graph->functions[most].name);
        words = percent == 100 ? name
                               : document_text(document, "%s%s%s %u%%", words ? words : "",
                                               words ? ", " : "", name, (unsigned)percent);
        by_caller[most] = 0;
    }
    return words;
}

static void describe_calls(struct document *document, const struct profile *profile)
{
    static const char *const titles[CALL_COLUMNS] = {"inclusive", "+-", "own", "called by"};
    struct call_graph graph = make_graph(document, profile);
    size_t count = profile->frame_count;
    struct weighed *order = document_need(
        document, arena_copy(&document->arena, graph.functions, count, sizeof *order));
    qsort(order, count, sizeof *order, heavier_first);
    document_add_chapter(document, "Callers and inclusive time, sampled", CHAPTER_MAIN);
    document_add_chart(document, BLOCK_FLAME_CHART, (struct chart){.profile = profile});
    struct grid *grid = document_add_grid(document, "Function", titles, CALL_COLUMNS);
    grid->columns[CALLERS].is_text = grid->columns[CALLERS].may_go_below = true;
    for (size_t i = 0; i < MIN(count, MOST_CALL_ROWS) &&
                       is_shown(document, profile, order, i, MOST_FUNCTIONS_SHOWN + FEW_FUNCTIONS);
         i++) {
        struct grid_cell *cells =
            document_add_row(document, grid, function_words(document, order[i].name))->cells;
        fill_samples(document, cells + INCLUSIVE_SHARE, profile, order[i].samples);
        if (order[i].own && profile->samples)
            cells[OWN_SHARE] =
                percent_cell(document, NULL, 100 * (double)order[i].own / (double)profile->samples);
        cells[CALLERS].text = callers_words(document, &graph, &order[i]);
    }
}

void describe_profile(struct document *document, const struct cw_result *result)
{
    struct profile *profile = DOCUMENT_NEW(document, struct profile, 1);
    document_check(document,
                   profiles_add_up(&document->arena, result->runs, result->run_count, profile));
    if (profile->line_count)
        describe_lines(document, profile);
    if (profile->frame_count)
        describe_calls(document, profile);
}
