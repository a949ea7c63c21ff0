/* Stored results: read, drawn in every view, stored again and compared. */
#include <string.h>

#include "analysis/ranks.h"
#include "fuzz.h"
#include "report/assets.h"
#include "report/report.h"
#include "results/packed.h"
#include "results/store.h"

static void read_back(const char *text, size_t size)
{
    struct cw_result *result = result_new();
    PROMISE(result && result_read_json(result, text, size) >= 0);
    result_free(result);
}

/* Some views refuse some results, but none may pass on a control code or a foreign script. */
static void draw(output_writer *writer, unsigned formats, const void *subject)
{
    for (enum output_format format = FORMAT_TEXT; format <= formats; format <<= 1) {
        if (!(format & formats))
            continue;
        char *text;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        PROMISE(stream);
        bool is_drawn = accepted(writer(stream, format, subject));
        fclose(stream);
        PROMISE(strlen(text) == size && !strpbrk(text, "\a\b\r\033"));
        const char *own = format == FORMAT_HTML ? strstr(text, asset_flame_js) : NULL;
        const char *script = strstr(text, "<script");
        if (own && script == own - strlen("<script>\n"))
            script = strstr(own, "<script");
        PROMISE(!(format & (FORMAT_HTML | FORMAT_SVG | FORMAT_MARKDOWN)) || !script);
        if (is_drawn && format == FORMAT_JSON && writer == report_write)
            read_back(text, size);
        free(text);
    }
}

void draw_result(const struct cw_result *result)
{
    draw(report_write, RESULT_FORMATS, &(struct ruled_result){.result = result});
}

/* Its first run against all of them. */
static void compare(struct arena *arena, const struct cw_result *result)
{
    struct cw_result first = {.runs = result->runs, .run_count = 1};
    struct comparison comparison = {
        (struct side[]){{"a", .result = &first}, {"b", .result = result}}, .side_count = 2};
    if (accepted(comparison_make(arena, &comparison)))
        draw(report_write_comparison, COMPARISON_FORMATS, &comparison);
}

static char *written(const struct cw_result *result, enum json_form form)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    PROMISE(stream && result_write_json_as(stream, result, form) >= 0);
    fclose(stream);
    read_back(text, size);
    return text;
}

/* As the ranks of a large job are kept. With no file to go back to, they have totals only. */
static void pack(struct arena *scratch, struct cw_result *result)
{
    free(written(result, JSON_DENSE));
    free(written(result, JSON_SUMMARY));
    struct pool pool = {.arena = &result->arena};
    for (size_t i = 0; i < result->run_count; i++)
        PROMISE(run_pack(&pool, scratch, result->runs[i], &(struct run_source){0}) >= 0);
    free(written(result, JSON_SUMMARY));
    if (result_is_job(result))
        draw_result(result);
}

void fuzz_result(struct input input)
{
    struct cw_result *result = result_new();
    PROMISE(result);
    if (accepted(result_read_json(result, input.text, input.size))) {
        draw_result(result);
        compare(input.arena, result);
        pack(input.arena, result);
    }
    result_free(result);
}
