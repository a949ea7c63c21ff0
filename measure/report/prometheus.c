/*
 * The name of a series tells only its type and unit, as in corewise_event_seconds_total. All that
 * users name is in labels, where any text is safe and no two names become one.
 */
#include "report/prometheus.h"

#include "results/store.h"
#include "support/status.h"

/* The parts of a name are all our own. */
enum { LONGEST_NAME = 64 };

static const struct {
    const char *stem, *help;
} types[] = {
    [BOARD_COUNTER] = {"corewise_event", "An event's count since the start."},
    [BOARD_LEVEL] = {"corewise_level", "A level, such as a temperature, in the latest interval."},
    [BOARD_METRIC] = {"corewise_metric", "A metric over the latest interval."},
};

enum family_content { FAMILY_VALUES, FAMILY_COVERAGE, FAMILY_GAPS };

/* The series of one name, which must stand together. */
struct family {
    enum family_content content;
    const char *name, *help;
    bool is_counter, has_begun;
};

static void name_series(const struct board_line *line, char *name)
{
    char *end = stpcpy(stpcpy(name, types[line->type].stem), line->unit);
    stpcpy(end, line->type == BOARD_COUNTER ? "_total" : "");
}

static void begin_series(FILE *stream, struct family *family)
{
    if (!family->has_begun)
        fprintf(stream, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name,
                family->is_counter ? "counter" : "gauge");
    family->has_begun = true;
    fputs(family->name, stream);
}

/* A result's text has no line ends. */
static void write_label(FILE *stream, char separator, const char *name, const char *value)
{
    if (!value)
        return;
    putc_unlocked(separator, stream);
    fputs_unlocked(name, stream);
    fputs_unlocked("=\"", stream);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            putc_unlocked('\\', stream);
        putc_unlocked(*value, stream);
    }
    putc_unlocked('"', stream);
}

static bool belongs(enum family_content content, const struct board_line *line,
                    const struct board_cell *cell)
{
    if (content == FAMILY_GAPS)
        return board_is_gap(cell->status);
    return status_has_number(cell->status) &&
           (content == FAMILY_VALUES || (line->type == BOARD_COUNTER && cell->coverage < 1));
}

static void write_line(FILE *stream, struct family *family, const struct board *board, size_t index,
                       const char *series)
{
    const struct board_line *line = &board->lines[index];
    for (size_t i = 0; i < board->scope_count; i++) {
        const struct board_cell *cell = &board->scopes[i]->cells[index];
        if (!belongs(family->content, line, cell))
            continue;
        struct board_labels labels;
        board_label(board, board->scopes[i], line, &labels);
        begin_series(stream, family);
        for (size_t j = 0; j < LENGTH(labels.items); j++)
            write_label(stream, j ? ',' : '{', labels.items[j].name, labels.items[j].value);
        if (family->content == FAMILY_GAPS) {
            write_label(stream, ',', "series", series);
            write_label(stream, ',', "status", cw_status_name(cell->status));
            write_label(stream, ',', "cause", cell->cause);
        }
        fputs("} ", stream);
        if (family->content == FAMILY_VALUES)
            board_write_number(stream, line, cell);
        else
            fprintf(stream, "%.4g", family->content == FAMILY_GAPS ? 1 : cell->coverage);
        putc('\n', stream);
    }
}

static void write_family(FILE *stream, struct family family, const struct board *boards,
                         size_t count)
{
    for (const struct board *board = boards; board != boards + count; board++) {
        for (size_t i = 0; i < board->line_count; i++) {
            char series[LONGEST_NAME];
            name_series(&board->lines[i], series);
            if (family.content != FAMILY_VALUES || strcmp(series, family.name) == 0)
                write_line(stream, &family, board, i, series);
        }
    }
}

static int write_values(FILE *stream, struct arena *scratch, const struct board *boards,
                        size_t count)
{
    const struct board_line **firsts = NULL;
    size_t family_count = 0;
    for (const struct board *board = boards; board != boards + count; board++) {
        for (size_t i = 0; i < board->line_count; i++) {
            const struct board_line *line = &board->lines[i];
            size_t j = 0;
            while (j < family_count &&
                   (firsts[j]->type != line->type || strcmp(firsts[j]->unit, line->unit) != 0))
                j++;
            if (j < family_count)
                continue;
            TRY(ARENA_PUSH(scratch, firsts, family_count, line));
            char name[LONGEST_NAME];
            name_series(line, name);
            write_family(stream,
                         (struct family){FAMILY_VALUES, name, types[line->type].help,
                                         .is_counter = line->type == BOARD_COUNTER},
                         boards, count);
        }
    }
    return 0;
}

int prometheus_write(FILE *stream, const struct board *boards, size_t count)
{
    struct arena scratch = {0};
    int result = write_values(stream, &scratch, boards, count);
    arena_release(&scratch);
    write_family(
        stream,
        (struct family){FAMILY_COVERAGE, "corewise_coverage_ratio",
                        .help = "The share of the time that an extrapolated count rests on."},
        boards, count);
    write_family(
        stream,
        (struct family){FAMILY_GAPS, "corewise_gap", .help = "Why a value is absent or partial."},
        boards, count);
    if (count && boards->wall_clock) {
        begin_series(stream, &(struct family){.name = "corewise_timestamp_seconds",
                                              .help = "When the latest interval ended."});
        fprintf(stream, " %.3f\n", boards->wall_clock);
    }
    return result;
}

static int fill_boards(struct arena *arena, const struct cw_result *result, struct board **boards,
                       size_t *count)
{
    for (size_t i = 0; i < result->run_count; i++) {
        const struct run *run;
        TRY(run_in_full(arena, result->runs[i], &run));
        for (size_t j = 0; j < run->section_count; j++) {
            const struct section *section = &run->sections[j];
            if (section->is_interval)
                continue;
            struct board *board = ARENA_APPEND(arena, *boards, *count);
            if (!board)
                return error_no_memory();
            TRY(board_open_in(board, result, i, section->region));
            TRY(board_take(board, section));
        }
    }
    return 0;
}

int result_write_prometheus(FILE *stream, const struct cw_result *result)
{
    struct arena arena = {0};
    struct board *boards = NULL;
    size_t count = 0;
    int outcome = fill_boards(&arena, result, &boards, &count);
    if (outcome >= 0)
        outcome = prometheus_write(stream, boards, count);
    while (count)
        board_close(&boards[--count]);
    arena_release(&arena);
    return outcome;
}
