#include "view/view.h"

#include <signal.h>

#include "analysis/export.h"
#include "analysis/ranks.h"
#include "analysis/series.h"
#include "cli/message.h"
#include "html/html.h"
#include "roofline/chart.h"
#include "roofline/tables.h"
#include "view/job_view.h"
#include "view/run_view.h"
#include "view/series_view.h"

int view_write(FILE *stream, enum output_format format, const void *context)
{
    const struct cw_result *result = context;
    if (format == FORMAT_JSON)
        return result_write_json(stream, result);
    if (format == FORMAT_CSV)
        return result_write_csv(stream, result);
    if (format == FORMAT_SVG)
        return roofline_write_svg(stream, result);
    if (format == FORMAT_HTML)
        return html_write(stream, result);
    if (result_is_job(result)) {
        TRY(print_job(stream, result));
    } else if (result_step_count(result)) {
        print_scaling(stream, result);
    } else if (result_repeat_count(result) > 1) {
        print_repeats(stream, result);
    } else {
        for (size_t i = 0; i < result->run_count; i++)
            print_run(stream, result->runs[i]);
        return 0;
    }
    roofline_print_several(stream, result);
    return 0;
}

void view_survive_failed_writes(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* CSV has no place for them, and a file may not be read for some time. */
static void say_warnings(const struct cw_result *result)
{
    const struct run *run = result->runs[result->run_count - 1];
    struct arena arena = {0};
    for (size_t i = 0; i < run->notice_count; i++)
        if (run->notices[i].is_warning)
            say_note("%s", (char *)allocated(notice_text(&arena, &run->notices[i])));
    arena_release(&arena);
}

bool view_deliver(const struct output *output, const struct cw_result *result)
{
    view_survive_failed_writes();
    if (result->run_count && (output->path || output->format == FORMAT_CSV))
        say_warnings(result);
    /* In few writes, so that the reports of several ranks do not cut into each other. */
    static char buffer[1 << 16];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    int written = output_write(output, view_write, result);
    setvbuf(stderr, NULL, _IONBF, 0);
    if (written >= 0)
        return true;
    if (!output->path && output->stream == stderr)
        return false;
    say_error("%s; the result follows here instead", cw_last_error());
    bool is_picture = output->format & (FORMAT_SVG | FORMAT_HTML);
    view_write(stderr, is_picture ? FORMAT_JSON : output->format, result);
    return false;
}
