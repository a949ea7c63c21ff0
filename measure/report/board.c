#include "report/board.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "report/base_units.h"
#include "results/store_format.h"
#include "support/status.h"
#include "support/text.h"

/* A removed cgroup's counters stay for a while, so that a collector gets their last values. */
static const double LINGERING_SECONDS = 120;
enum { MOST_LINGERING = 256 };

static bool has_namesake(const struct board *board, const struct board_line *line)
{
    for (const struct board_line *other = board->lines; other < line; other++)
        if (other->group == line->group && other->type == line->type &&
            strcmp(other->unit, line->unit) == 0 && strcmp(other->name, line->name) == 0)
            return true;
    return false;
}

static int add_line(struct board *board, size_t group, const struct sheet_line *from,
                    const struct event *event)
{
    struct arena *arena = &board->arena;
    struct board_line *line = ARENA_APPEND(arena, board->lines, board->line_count);
    if (!line)
        return error_no_memory();
    struct base_unit base;
    bool is_known = base_unit_of(from->unit, &base);
    const char *full =
        event && from->unit ? arena_printf(arena, "%s [%s]", from->name, from->unit) : from->name;
    size_t length = event ? strlen(from->name) : name_length_without_unit(from->name);
    *line = (struct board_line){group,
                                !event            ? BOARD_METRIC
                                : event->is_gauge ? BOARD_LEVEL
                                                  : BOARD_COUNTER,
                                arena_strndup(arena, from->name, length),
                                arena_printf(arena, "%s%s%s", *base.name ? "_" : "", base.name,
                                             base.is_rate ? "_per_second" : ""),
                                base.factor * (event && !event->is_gauge ? event->scale : 1),
                                .is_hidden = from->is_helper,
                                .is_of_total_only = from->role == ROLE_RUNTIME};
    if (!full || !line->name || !line->unit)
        return error_no_memory();
    if (!is_known || !length || has_namesake(board, line))
        line->name = full;
    return 0;
}

int board_open(struct board *board, const struct run *run)
{
    *board = (struct board){run, .run_number = -1};
    for (size_t i = 0; i < run->group_count; i++) {
        const struct group *group = &run->groups[i];
        struct sheet sheet;
        TRY(sheet_new(&board->arena, group, false, 0, &sheet));
        for (size_t j = 0; j < sheet.line_count; j++)
            TRY(add_line(board, i, &sheet.lines[j],
                         j < group->event_count ? &group->events[j] : NULL));
    }
    return 0;
}

int board_open_in(struct board *board, const struct cw_result *result, size_t run,
                  const char *region)
{
    TRY(board_open(board, result->runs[run]));
    board->region = region;
    board->run_number = result->run_count > 1 ? (int)run : -1;
    return 0;
}

static void free_scope(struct board_scope *scope)
{
    free(scope->name);
    free(scope->cgroup);
    free(scope->job);
    free(scope->covered);
    free(scope);
}

void board_close(struct board *board)
{
    while (board->scope_count)
        free_scope(board->scopes[--board->scope_count]);
    free(board->scopes);
    arena_release(&board->arena);
}

static struct board_scope *add_scope(struct board *board, const struct row *row)
{
    struct board_scope **scopes =
        reallocarray(board->scopes, board->scope_count + 1, sizeof(struct board_scope *));
    if (!scopes)
        return NULL;
    board->scopes = scopes;
    struct board_scope *scope = calloc(1, sizeof *scope + board->line_count * sizeof *scope->cells);
    if (!scope)
        return NULL;
    *scope = (struct board_scope){row->kind, strdup(row->scope),
                                  row->cgroup ? strdup(row->cgroup) : NULL,
                                  row->job ? strdup(row->job) : NULL,
                                  .covered = calloc(board->run->group_count, sizeof(double))};
    if (!scope->name || !scope->covered || !scope->cgroup != !row->cgroup ||
        !scope->job != !row->job) {
        free_scope(scope);
        return NULL;
    }
    for (size_t i = 0; i < board->run->group_count; i++)
        scope->covered[i] = board->seconds;
    return scopes[board->scope_count++] = scope;
}

/* Rows mostly come in the same order, so the search starts behind the last find. */
static struct board_scope *scope_of(struct board *board, const struct row *row, size_t *cursor)
{
    for (size_t i = 0; i < board->scope_count; i++) {
        struct board_scope *scope = board->scopes[(*cursor)++ % board->scope_count];
        if (scope->kind == row->kind && strcmp(scope->name, row->scope) == 0)
            return scope;
    }
    *cursor = 0;
    return add_scope(board, row);
}

/* There are few causes, and each is kept once. */
static int keep_cause(struct board *board, const char **cause)
{
    size_t i = 0;
    while (i < board->cause_count && strcmp(board->causes[i], *cause) != 0)
        i++;
    if (i < board->cause_count) {
        *cause = board->causes[i];
        return 0;
    }
    *cause = arena_strdup(&board->arena, *cause);
    return *cause ? ARENA_PUSH(&board->arena, board->causes, board->cause_count, *cause)
                  : error_no_memory();
}

/* `stretched` is the time that a count stands for over that in which it was taken. */
static int set_cell(struct board *board, struct board_scope *scope, size_t index,
                    const struct value *value, double stretched)
{
    const struct board_line *line = &board->lines[index];
    struct board_cell *cell = &scope->cells[index];
    /* What the machine rules out is told once, and not for each scope. */
    bool is_told =
        line->is_of_total_only || (status_is_refusal(value->status) &&
                                   value->status == board->scopes[0]->cells[index].status);
    *cell = (struct board_cell){value->status, cell->count, value->number, value->coverage,
                                board_is_gap(value->status) ? value->note : NULL};
    if (line->is_hidden || (is_told && scope != board->scopes[0]))
        cell->status = CW_STATUS_NONE;
    if (line->type == BOARD_COUNTER && status_has_number(value->status)) {
        cell->count +=
            value->count + (uint64_t)fmin((double)value->count * (stretched - 1) + 0.5, 0x1p63);
        cell->coverage /= stretched;
    }
    return cell->cause ? keep_cause(board, &cell->cause) : 0;
}

/* While other groups had their turns, a counter is taken to have grown as it did in its own. */
static int set_scope(struct board *board, const struct section *section, struct board_scope *scope,
                     const struct values *values)
{
    if (!scope)
        return error_no_memory();
    double waited = fmax(0, board->seconds - scope->covered[section->group]);
    double stretched =
        section->is_interval && section->seconds > 0 ? 1 + waited / section->seconds : 1;
    size_t event_count = board->run->groups[section->group].event_count;
    for (size_t i = 0, own = 0; i < board->line_count; i++) {
        if (board->lines[i].group != section->group)
            continue;
        TRY(set_cell(board, scope, i,
                     own < event_count ? &values->events[own] : &values->metrics[own - event_count],
                     stretched));
        own++;
    }
    scope->seen = scope->covered[section->group] = board->seconds + section->seconds;
    return 0;
}

/* Of a cgroup that has no row any more, only the counters stay. */
static void age_scopes(struct board *board)
{
    size_t lingering = 0, kept = 0;
    for (size_t i = 0; i < board->scope_count; i++)
        lingering +=
            board->scopes[i]->kind == SCOPE_CGROUP && board->scopes[i]->seen < board->seconds;
    for (size_t i = 0; i < board->scope_count; i++) {
        struct board_scope *scope = board->scopes[i];
        bool is_gone = scope->kind == SCOPE_CGROUP && scope->seen < board->seconds;
        if (is_gone &&
            (lingering > MOST_LINGERING || scope->seen + LINGERING_SECONDS < board->seconds)) {
            lingering--;
            free_scope(scope);
            continue;
        }
        for (size_t j = 0; is_gone && j < board->line_count; j++)
            if (board->lines[j].type != BOARD_COUNTER)
                scope->cells[j].status = CW_STATUS_NONE;
        for (size_t j = 0; is_gone && j < board->run->group_count; j++)
            scope->covered[j] = board->seconds;
        board->scopes[kept++] = scope;
    }
    board->scope_count = kept;
}

static double wall_clock_of(const struct run *run, const struct section *section)
{
    struct tm start = {0};
    if (section->wall_clock || !run->started ||
        !strptime(run->started, "%Y-%m-%dT%H:%M:%S", &start))
        return section->wall_clock;
    return (double)timegm(&start) + (section->is_interval ? section->end_time : run->seconds);
}

static int take_rows(struct board *board, struct arena *scratch, const struct section *section)
{
    static const struct row total = {SCOPE_WHOLE, .scope = "total"};
    struct values values;
    size_t cursor = 0;
    TRY(evaluate_total(scratch, board->run, section, &values));
    TRY(set_scope(board, section, scope_of(board, &total, &cursor), &values));
    for (const struct row *row = section->rows; row != section->rows + section->row_count; row++) {
        if (row->kind == SCOPE_WHOLE)
            continue;
        evaluate_row(board->run, section, row, &values);
        TRY(set_scope(board, section, scope_of(board, row, &cursor), &values));
    }
    return 0;
}

int board_take(struct board *board, const struct section *section)
{
    struct arena scratch = {0};
    int result = take_rows(board, &scratch, section);
    arena_release(&scratch);
    board->group = section->group;
    board->seconds += section->seconds;
    board->wall_clock = wall_clock_of(board->run, section);
    age_scopes(board);
    return result;
}

void board_pause(struct board *board)
{
    for (size_t i = 0; i < board->scope_count; i++) {
        for (size_t j = 0; j < board->line_count; j++) {
            struct board_cell *cell = &board->scopes[i]->cells[j];
            if (cell->status && !status_is_refusal(cell->status))
                *cell = (struct board_cell){CW_STATUS_NOT_COUNTED, cell->count,
                                            .cause = "counting is paused"};
        }
    }
}

void board_label(const struct board *board, const struct board_scope *scope,
                 const struct board_line *line, struct board_labels *labels)
{
    const struct run *run = board->run;
    *labels = (struct board_labels){
        .items = {
            {"group", run->groups[line->group].name},
            {"name", line->name},
            {"kind", scope->kind == SCOPE_WHOLE ? "total" : scope_kind_names[scope->kind]},
            {"scope", scope->name},
            {"cgroup", scope->cgroup},
            {"jobid", scope->job},
            {"region", board->region},
            {"rank", run->rank >= 0 ? labels->rank : NULL},
            {"run", board->run_number >= 0 ? labels->run : NULL},
        }};
    if (run->rank >= 0)
        snprintf(labels->rank, sizeof labels->rank, "%d", run->rank);
    if (board->run_number >= 0)
        snprintf(labels->run, sizeof labels->run, "%d", board->run_number + 1);
}

void board_write_number(FILE *stream, const struct board_line *line, const struct board_cell *cell)
{
    bool is_counter = line->type == BOARD_COUNTER;
    if (is_counter && line->factor == 1)
        fprintf(stream, "%" PRIu64, cell->count);
    else
        fprintf(stream, "%.15g", line->factor * (is_counter ? (double)cell->count : cell->number));
}
