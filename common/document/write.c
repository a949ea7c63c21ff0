/* The library's own ways to write a result. */
#include <corewise/results.h>

#include "analysis/export.h"
#include "document/run.h"
#include "document/text.h"
#include "support/error.h"
#include "support/output.h"

enum { TEXT_WIDTH = 80 };

static void describe_each_run(struct document *document, const void *subject)
{
    const struct cw_result *result = subject;
    for (size_t i = 0; i < result->run_count; i++) {
        document_add_chapter(document, NULL, CHAPTER_MAIN);
        describe_facts(document, result->runs[i], true);
        describe_groups(document, result->runs[i]);
    }
    document_start_notes(document);
    describe_notices(document, result->runs, result->run_count);
}

static int write_text(FILE *stream, const struct cw_result *result)
{
    struct document document = {.is_verbose = true, .width = TEXT_WIDTH};
    return document_write(&document, describe_each_run, result, draw_text, stream);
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
