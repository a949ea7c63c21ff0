#include "report/line_protocol.h"

#include <ctype.h>
#include <math.h>

#include "results/store.h"
#include "results/store_format.h"
#include "support/status.h"

#define SPECIAL ", ="

/* Readers disagree on a backslash before an escape or a separator, so that one is spelt out. */
static void write_tag(FILE *stream, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    putc_unlocked(',', stream);
    fputs_unlocked(name, stream);
    putc_unlocked('=', stream);
    for (; *value; value++) {
        if (*value == '\\' && strchr(SPECIAL "\\", value[1])) {
            fputs_unlocked("\\x5c", stream);
            continue;
        }
        if (strchr(SPECIAL, *value))
            putc_unlocked('\\', stream);
        putc_unlocked(*value, stream);
    }
}

/* "corewise_page_faults_total". The tag `name` has the name as it is. */
static void write_measurement(FILE *stream, const struct board_line *line)
{
    fputs_unlocked("corewise", stream);
    bool starts_word = true;
    for (const unsigned char *letter = (const unsigned char *)line->name; *letter; letter++) {
        if (isalnum(*letter) && starts_word)
            putc_unlocked('_', stream);
        if (isalnum(*letter))
            putc_unlocked(tolower(*letter), stream);
        starts_word = !isalnum(*letter);
    }
    fputs_unlocked(line->unit, stream);
    fputs_unlocked(line->type == BOARD_COUNTER ? "_total" : "", stream);
}

/* ClusterCockpit's name for the hardware that a scope is, if it has one. */
static const char *hardware_type(const struct board_scope *scope, const char **id)
{
    static const struct {
        char domain;
        const char *type;
    } types[] = {{'S', "socket"}, {'D', "die"}, {'M', "memoryDomain"}, {'G', "accelerator"}};
    *id = scope->name + strcspn(scope->name, "0123456789");
    if (scope->kind == SCOPE_CPU)
        return "hwthread";
    for (size_t i = 0; scope->kind == SCOPE_UNIT && i < LENGTH(types); i++)
        if (scope->name[0] == types[i].domain && *id == scope->name + 1)
            return types[i].type;
    return NULL;
}

static void write_tags(FILE *stream, const struct board *board, const struct board_scope *scope,
                       const struct board_line *line)
{
    struct board_labels labels;
    board_label(board, scope, line, &labels);
    const char *id, *type = hardware_type(scope, &id);
    write_tag(stream, "hostname", board->run->host);
    write_tag(stream, "type", type ? type : "node");
    write_tag(stream, "type-id", type ? id : NULL);
    if (!type && scope->kind != SCOPE_WHOLE) {
        write_tag(stream, "stype", scope_kind_names[scope->kind]);
        write_tag(stream, "stype-id", scope->name);
    }
    for (size_t i = 0; i < LENGTH(labels.items); i++)
        write_tag(stream, labels.items[i].name, labels.items[i].value);
}

static void write_cell(FILE *stream, const struct board *board, const struct board_scope *scope,
                       size_t index, const char *ending)
{
    const struct board_line *line = &board->lines[index];
    const struct board_cell *cell = &scope->cells[index];
    if (status_has_number(cell->status)) {
        write_measurement(stream, line);
        write_tags(stream, board, scope, line);
        fputs(" value=", stream);
        board_write_number(stream, line, cell);
        if (cell->coverage < 1)
            fprintf(stream, ",coverage=%.4g", cell->coverage);
        fputs(ending, stream);
    }
    if (board_is_gap(cell->status)) {
        fputs("corewise_gap", stream);
        write_tags(stream, board, scope, line);
        write_tag(stream, "status", cw_status_name(cell->status));
        write_tag(stream, "cause", cell->cause);
        fprintf(stream, " value=1%s", ending);
    }
}

void line_protocol_write(FILE *stream, const struct board *board)
{
    char ending[32] = "\n";
    if (board->wall_clock > 0 && board->wall_clock < 9e9)
        snprintf(ending, sizeof ending, " %lld000\n", llround(board->wall_clock * 1e6));
    for (size_t i = 0; i < board->scope_count; i++)
        for (size_t j = 0; board->scopes[i]->seen == board->seconds && j < board->line_count; j++)
            if (board->lines[j].group == board->group)
                write_cell(stream, board, board->scopes[i], j, ending);
}

static int write_section(FILE *stream, struct board *board, const struct section *section)
{
    TRY(board_take(board, section));
    line_protocol_write(stream, board);
    return 0;
}

static int write_run(FILE *stream, const struct cw_result *result, size_t index)
{
    struct arena scratch = {0};
    const struct run *run;
    struct board timeline = {0};
    int outcome = run_in_full(&scratch, result->runs[index], &run);
    if (outcome >= 0)
        outcome = board_open_in(&timeline, result, index, NULL);
    for (size_t i = 0; outcome >= 0 && i < run->section_count; i++) {
        const struct section *section = &run->sections[i];
        struct board own = {0};
        if (section->is_interval)
            outcome = write_section(stream, &timeline, section);
        else if ((section->region || !timeline.scope_count) &&
                 (outcome = board_open_in(&own, result, index, section->region)) >= 0)
            outcome = write_section(stream, &own, section);
        board_close(&own);
    }
    board_close(&timeline);
    arena_release(&scratch);
    return outcome;
}

int result_write_line_protocol(FILE *stream, const struct cw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        TRY(write_run(stream, result, i));
    return 0;
}
