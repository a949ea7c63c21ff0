/* The library's own ways to write a result. Its text needs no table library: one value a line. */
#include <inttypes.h>
#include <string.h>

#include <corewise/results.h>

#include "analysis/export.h"
#include "support/error.h"
#include "support/output.h"
#include "support/status.h"
#include "support/text.h"

static void list_value(FILE *stream, const struct cw_value *value, int name_width, bool with_note)
{
    char number[32] = "-";
    if (value->count)
        snprintf(number, sizeof number, "%" PRIu64, value->count);
    else if (status_has_number(value->status))
        text_format(number, sizeof number, "%.6g", value->number);
    fprintf(stream, "    %-*s %14s", name_width, value->name, number);
    if (value->status != CW_STATUS_MEASURED)
        fprintf(stream, "  %s", cw_status_name(value->status));
    if (with_note && value->note)
        fprintf(stream, " (%s)", value->note);
    fputc('\n', stream);
}

static void list_scope(FILE *stream, const struct cw_table *table, int index)
{
    const struct cw_scope *scope = cw_table_scope(table, index);
    const struct cw_value *value;
    int name_width = 0;
    for (int line = 0; (value = cw_table_value(table, line, index)); line++)
        if ((int)strlen(value->name) > name_width)
            name_width = (int)strlen(value->name);
    char seconds[32];
    text_format(seconds, sizeof seconds, "%.6g", scope->seconds);
    fprintf(stream, "  %s", scope->name);
    if (scope->cpu >= 0)
        fprintf(stream, " on CPU %d", scope->cpu);
    fprintf(stream, ": %s s", seconds);
    if (scope->calls)
        fprintf(stream, ", %" PRIu64 " call%s", scope->calls, scope->calls == 1 ? "" : "s");
    fputc('\n', stream);
    for (int line = 0; (value = cw_table_value(table, line, index)); line++)
        if (value->status != CW_STATUS_NONE)
            list_value(stream, value, name_width, index == CW_TOTAL);
}

static void list_table(FILE *stream, const struct cw_table *table, const char *note)
{
    const struct cw_table_info *info = cw_table_describe(table);
    fprintf(stream, "%s%s", info->region ? "Region " : "Whole run",
            info->region ? info->region : "");
    if (info->parent)
        fprintf(stream, " in %s", info->parent);
    fprintf(stream, ", group %s\n", info->group);
    if (note)
        fprintf(stream, "  Note: %s\n", note);
    list_scope(stream, table, CW_TOTAL);
    for (int scope = 0; info->scope_count > 1 && scope < info->scope_count; scope++)
        list_scope(stream, table, scope);
    fputc('\n', stream);
}

static int write_text(FILE *stream, const struct cw_result *result)
{
    int index = 0;
    for (size_t i = 0; i < result->run_count; i++) {
        const struct run *run = result->runs[i];
        for (size_t j = 0; j < run->section_count; j++) {
            struct cw_table *table;
            TRY(cw_result_table(result, index++, &table));
            list_table(stream, table, run->sections[j].note);
            cw_table_free(table);
        }
        struct arena arena = {0};
        for (size_t j = 0; j < run->notice_count; j++) {
            const char *text = notice_text(&arena, &run->notices[j]);
            fprintf(stream, "%s%s\n", run->notices[j].is_warning ? "Warning: " : "",
                    text ? text : run->notices[j].pattern);
        }
        arena_release(&arena);
    }
    return 0;
}

static int write_format(FILE *stream, enum output_format format, const void *result)
{
    return format == FORMAT_CSV    ? result_write_csv(stream, result)
           : format == FORMAT_JSON ? result_write_json(stream, result)
                                   : write_text(stream, result);
}

int cw_result_write(const struct cw_result *result, FILE *stream, enum cw_format format)
{
    static const enum output_format formats[] = {[CW_FORMAT_TEXT] = FORMAT_TEXT,
                                                 [CW_FORMAT_CSV] = FORMAT_CSV,
                                                 [CW_FORMAT_JSON] = FORMAT_JSON};
    if (!result || !stream || (size_t)format >= LENGTH(formats))
        return error_set(EINVAL, "cw_result_write needs a result, a stream and a known format");
    return output_write(&(struct output){.format = formats[format], .stream = stream}, write_format,
                        result);
}

int cw_result_save(const struct cw_result *result, const char *path)
{
    if (!result || !path)
        return error_set(EINVAL, "cw_result_save needs a result and a path");
    struct output output = {.format = output_format_of(path)};
    if (output.format & ~(FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON))
        return error_set(ENOTSUP, "cannot write %s; save as .json and use measure --report", path);
    struct arena arena = {0};
    int status = output_expand(&arena, path, &output.path);
    if (status >= 0)
        status = output_write(&output, write_format, result);
    arena_release(&arena);
    return status;
}
