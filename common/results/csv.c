#include "results/csv.h"

#include <string.h>

#include "support/csv.h"
#include "support/status.h"
#include "support/text.h"

void result_csv_header(FILE *stream)
{
    fputs("host,rank,region,group,time,scope,kind,name,value,unit,status,coverage,note\n", stream);
}

void result_csv_value(FILE *stream, const struct csv_place *place, const char *scope,
                      const struct sheet_line *line, const struct value *value)
{
    if (value->status == CW_STATUS_NONE)
        return;
    char rank[16] = "", time[32] = "", number[EXACT_TEXT_SIZE] = "", coverage[16] = "",
         note[4096] = "";
    if (place->rank >= 0)
        snprintf(rank, sizeof rank, "%d", place->rank);
    if (place->time)
        text_format(time, sizeof time, *place->time < 1e6 ? "%.9g" : "%.3f", *place->time);
    if (status_has_number(value->status)) {
        if (!value_exact_text(value, number))
            text_format(number, sizeof number, "%.15g", value->number);
        if (value->status == CW_STATUS_SCALED || value->coverage < 1)
            text_format(coverage, sizeof coverage, "%.4g", value->coverage);
    }
    char error[64] = "";
    if (value_error(value))
        text_format(error, sizeof error, "error %.1f%% at 95%% confidence",
                    100 * value_error(value));
    else if (value->margin)
        text_format(error, sizeof error, "at most %.3g at 95%% confidence", value->margin);
    const char *remarks[] = {place->label, *error ? error : NULL, value->note,
                             status_has_number(value->status) ? place->note : value->remedy};
    for (size_t i = 0, used = 0; i < LENGTH(remarks); i++, used = strlen(note))
        if (remarks[i])
            snprintf(note + used, sizeof note - used, "%s%s", used ? ". " : "", remarks[i]);
    const char *cells[] = {place->host,
                           rank,
                           place->region,
                           place->group,
                           time,
                           scope,
                           line_kind_name(line->kind),
                           line->name,
                           number,
                           line->unit,
                           cw_status_name(value->status),
                           coverage,
                           note};
    csv_write_row(stream, cells, LENGTH(cells));
}

static void write_sheet(FILE *stream, const struct csv_place *place, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        for (size_t column = 0; column < sheet->column_count; column++)
            result_csv_value(stream, place, sheet->columns[column].scope, line,
                             &line->cells[column]);
        for (enum statistic statistic = 0; statistic < STAT_COUNT; statistic++)
            result_csv_value(stream, place, statistic_name(statistic), line,
                             &line->statistics[statistic]);
    }
}

int result_csv_sample(FILE *stream, const struct run *run, const struct section *section,
                      bool is_repeated)
{
    struct arena scratch = {0};
    struct sheet sheet;
    int result = sheet_of_section(&scratch, run, section, &sheet);
    char label[1024] = "";
    if (run->step)
        snprintf(label, sizeof label, "on %u %s%s, run %u", run->step, run_step_noun(run),
                 run->step > 1 ? "s" : "", run->repeat + 1);
    else if (run->pin_command)
        snprintf(label, sizeof label, "with %.1000s, run %u", run->variant_label, run->repeat + 1);
    else if (run->is_compared && run->variant_label)
        snprintf(label, sizeof label, "%.1000s, run %u", run->variant_label, run->repeat + 1);
    else if (is_repeated)
        snprintf(label, sizeof label, "run %u", run->repeat + 1);
    const struct csv_place place = {.label = *label ? label : NULL,
                                    .host = run->host,
                                    .rank = run->rank,
                                    .region = section->region,
                                    .group = run->groups[section->group].name,
                                    .time = section->is_interval ? &section->end_time : NULL,
                                    .note = section->note};
    if (result >= 0)
        write_sheet(stream, &place, &sheet);
    if (section->wall_clock)
        result_csv_value(
            stream, &place, "total",
            &(struct sheet_line){LINE_METRIC, .name = "Wall clock [s]", .unit = "s"},
            &(struct value){CW_STATUS_MEASURED, .number = section->wall_clock, .coverage = 1});
    arena_release(&scratch);
    return result;
}

int result_csv_section(FILE *stream, const struct run *run, const struct section *section)
{
    return result_csv_sample(stream, run, section, false);
}
