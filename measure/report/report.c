#include "report/report.h"

#include <signal.h>
#include <unistd.h>

#include "analysis/export.h"
#include "analysis/failure.h"
#include "cli/message.h"
#include "document/text.h"
#include "report/announce.h"
#include "report/builders.h"
#include "report/drawers.h"
#include "report/line_protocol.h"
#include "report/prometheus.h"
#include "results/csv.h"

enum json_form report_json_form;

static void draw_picture(struct document *document, FILE *stream)
{
    bool is_flame = document_find_chart(document, BLOCK_FLAME_CHART) &&
                    !document_find_chart(document, BLOCK_ROOFLINE_CHART);
    (is_flame ? draw_flame_alone : draw_rooflines_alone)(document, stream);
}

int report_draw(FILE *stream, enum output_format format, document_builder *build,
                const void *subject)
{
    bool is_text = format == FORMAT_TEXT;
    struct document document = {
        /* An SVG file has no other place for the rooflines that a report leaves out. */
        .is_verbose = voice.verbose || format == FORMAT_SVG,
        .has_appendix = format == FORMAT_HTML,
        .said = is_text && stream == stderr ? &announced_gaps : NULL,
        .width = line_width(stream),
        .is_on_screen = isatty(fileno(stream)),
        .has_colour = wants_colour(stream),
    };
    document_drawer *draw = is_text                     ? draw_text
                            : format == FORMAT_MARKDOWN ? draw_markdown
                            : format == FORMAT_HTML     ? draw_page
                            : format == FORMAT_FOLDED   ? draw_folded_stacks
                                                        : draw_picture;
    return document_write(&document, build, subject, draw, stream);
}

int report_write(FILE *stream, enum output_format format, const void *ruled_result)
{
    const struct ruled_result *ruled = ruled_result;
    if (format == FORMAT_JSON)
        return report_json_form == JSON_FULL
                   ? ruled_result_write_json(stream, ruled)
                   : result_write_json_as(stream, ruled->result, report_json_form);
    if (format == FORMAT_PROMETHEUS)
        return result_write_prometheus(stream, ruled->result);
    if (format == FORMAT_LINE_PROTOCOL)
        return result_write_line_protocol(stream, ruled->result);
    if (format != FORMAT_CSV)
        return report_draw(stream, format, describe_result, ruled);
    result_csv_header(stream);
    return ruled_result_csv_body(stream, ruled);
}

int report_write_comparison(FILE *stream, enum output_format format, const void *subject)
{
    const struct comparison *comparison = subject;
    if (format == FORMAT_JSON)
        return comparison_write_json(stream, comparison);
    if (format != FORMAT_CSV)
        return report_draw(stream, format, describe_comparison, comparison);
    comparison_write_csv(stream, comparison);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        say_note("%s", comparison->warnings.items[i]);
    return 0;
}

void report_survive_failed_writes(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* Those of each variant's last run. CSV has no place for them, and a file may not be read soon. */
void report_say_warnings(const struct cw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++) {
        const struct run *run = result->runs[i];
        if (i + 1 < result->run_count && result->runs[i + 1]->variant == run->variant)
            continue;
        for (size_t j = 0; j < run->notice_count; j++) {
            const struct notice *notice = &run->notices[j];
            const char *text = allocated(notice_text(&lasting, notice));
            if (notice->is_warning && run->variant_label && !notice_is_of_other_runs(notice))
                say_note("with %s: %s", run->variant_label, text);
            else if (notice->is_warning)
                say_note("%s", text);
        }
    }
}

void report_rescue(enum output_format format, const struct ruled_result *ruled, int error)
{
    if (error != -ENOMEM) {
        say_error("%s; the result follows here instead", cw_last_error());
        bool is_picture = format & (FORMAT_SVG | FORMAT_HTML | FORMAT_FOLDED);
        if (report_write(stderr, is_picture ? FORMAT_JSON : format, ruled) != -ENOMEM)
            return;
    }
    say_error(
        "out of memory for the report; the result follows here as JSON, for measure --report");
    result_write_bare_json(stderr, ruled->result);
}

bool report_deliver(const struct output *output, const struct ruled_result *ruled)
{
    const struct cw_result *result = ruled->result;
    report_survive_failed_writes();
    if (result->run_count && (output->path || output->format == FORMAT_CSV))
        report_say_warnings(result);
    /* In few writes, so that the reports of several ranks do not cut into each other. */
    static char buffer[1 << 16];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    int written = output_write(output, report_write, ruled);
    setvbuf(stderr, NULL, _IONBF, 0);
    if (written >= 0)
        return true;
    if (written == -ENOMEM || output->path || output->stream != stderr)
        report_rescue(output->format, ruled, written);
    return false;
}
