#include <math.h>
#include <string.h>

#include "analysis/merge.h"
#include "analysis/scaling.h"
#include "cli/message.h"
#include "html/markup.h"
#include "html/page.h"
#include "html/parts.h"
#include "support/status.h"
#include "view/run_view.h"
#include "view/words.h"

enum { HOSTS_UNFOLDED = 2, MOST_HOSTS_DRAWN = 64 };

static void draw_hosts(struct page *page, const struct job *job)
{
    const struct run **runs =
        allocated(ARENA_NEW(&page->arena, const struct run *, job->run_count));
    page_chapter(page, "Placement");
    for (size_t host = 0; host < job->host_count && host < MOST_HOSTS_DRAWN; host++) {
        size_t count = 0;
        for (size_t i = 0; i < job->run_count; i++)
            if (strcmp(job->runs[i]->host, job->hosts[host]) == 0)
                runs[count++] = job->runs[i];
        markup(page->stream, host < HOSTS_UNFOLDED ? "<details open>" : "<details>");
        markup(page->stream, "<summary>%s: %zu rank%s on %s</summary>\n", job->hosts[host], count,
               count == 1 ? "" : "s", machine_words(&page->arena, runs[0]));
        html_topology(page->stream, runs, count);
        fputs("</details>\n", page->stream);
    }
    if (job->host_count > MOST_HOSTS_DRAWN)
        markup(page->stream, "<p class=\"faint\">%zu more hosts are not drawn.</p>\n",
               job->host_count - MOST_HOSTS_DRAWN);
}

static const char *topic_note(struct arena *arena, const struct job *job, const struct topic *topic)
{
    const char *note = NULL;
    for (size_t i = 0; !note && i < topic->part_count; i++)
        if (topic->parts[i].section->note)
            note = format_text(arena, "Rank %d: %s", topic->parts[i].run->rank,
                               topic->parts[i].section->note);
    if (topic->part_count == job->run_count)
        return note;
    return format_text(arena, "It occurs in %zu of %zu ranks. %s", topic->part_count,
                       job->run_count, note ? note : "");
}

static void write_topics(struct page *page, const struct job *job)
{
    struct arena *arena = &page->arena;
    struct html_region *regions = allocated(ARENA_NEW(arena, struct html_region, job->topic_count));
    size_t count = 0;
    double seconds = 0;
    for (size_t i = 0; i < job->run_count; i++)
        seconds = fmax(seconds, job->runs[i]->seconds);
    for (const struct topic *topic = job->topics; topic < job->topics + job->topic_count; topic++) {
        if (topic->is_interval)
            continue;
        struct html_region part = {topic->region, topic->parent, topic->group,
                                   topic_note(arena, job, topic), .seconds = topic->seconds};
        or_die(sheet_by_rank(arena, topic, &part.sheet));
        if (topic->region) {
            regions[count++] = part;
            continue;
        }
        page_chapter(page, format_text(arena, "Group %s across ranks", topic->group));
        html_note(page->stream, "note", part.note, true);
        html_sheet(page->stream, &part.sheet);
    }
    if (count) {
        page_chapter(page, "Regions across ranks");
        html_regions(page->stream, page_anchor(page), regions, count, seconds);
    }
}

int page_job(struct page *page, const struct cw_result *result)
{
    struct arena *arena = &page->arena;
    struct job job;
    TRY(job_gather(arena, result->runs, result->run_count, &job));
    fputs("<dl>\n", page->stream);
    html_fact(page->stream, "Job",
              format_text(arena, "%u ranks on %zu host%s", job.rank_count, job.host_count,
                          job.host_count == 1 ? "" : "s"));
    html_fact(page->stream, "Started", job.runs[0]->started);
    html_fact(page->stream, "Counted", job.runs[0]->counted);
    fputs("</dl>\n", page->stream);
    if (job.missing)
        html_note(page->stream, "missing",
                  format_text(arena, "The totals are too low: there is no whole result of rank %s.",
                              job.missing),
                  true);
    page_notices(page, result->runs, result->run_count);
    draw_hosts(page, &job);
    write_topics(page, &job);
    page_timelines(page, &job);
    return 0;
}

static void write_series(struct page *page, const struct series *series, size_t count)
{
    struct arena *arena = &page->arena;
    struct footnotes footnotes = {0};
    const char *titles[] = {"median", "status", "low", "high", "spread", "runs"};
    markup(page->stream, "<h3>%s</h3>\n", section_words(arena, series->region, series->group));
    html_table_start(page->stream, "Name", titles, LENGTH(titles));
    for (const struct series *it = series; it < series + count; it++) {
        markup(page->stream, "<tr><th>%s</th>", line_words(arena, &it->line));
        html_value_cell(page->stream, arena, &it->median, "total");
        html_status_cell(page->stream, arena, &it->median);
        footnotes_add(&footnotes, it->line.name, &it->median);
        if (status_has_number(it->median.status)) {
            double spread = series_spread(it);
            html_value_cell(page->stream, arena, &it->low, NULL);
            html_value_cell(page->stream, arena, &it->high, NULL);
            markup(page->stream, "<td>%s</td>",
                   isnan(spread) ? NULL : format_text(arena, "%.1f%%", 100 * spread));
            html_bars_cell(page->stream, arena, it->samples, it->sample_count, NULL);
        } else {
            fputs("<td colspan=\"4\"></td>", page->stream);
        }
        fputs("</tr>\n", page->stream);
    }
    html_table_end(page->stream);
    html_footnotes(page->stream, &footnotes);
}

void page_repeats(struct page *page, const struct cw_result *result)
{
    struct series_set set;
    or_die(series_gather(&page->arena, result, 0, &set));
    double confidence = 0;
    for (size_t i = 0; i < set.count; i++)
        confidence = fmax(confidence, set.series[i].confidence);
    page_chapter(page, "Repeats");
    markup(page->stream,
           "<p>Of %zu runs. The true median lies between low and high with %zu%% confidence; "
           "spread is the runs' range over their median.</p>\n",
           set.repeat_count, (size_t)(100 * confidence));
    for (size_t first = 0, end = 0; first < set.count; first = end) {
        while (end < set.count && series_same_section(&set.series[first], &set.series[end]))
            end++;
        write_series(page, &set.series[first], end - first);
    }
}

static void write_curve(struct page *page, const struct scaling_curve *curve)
{
    struct arena *arena = &page->arena;
    struct footnotes footnotes = {0};
    const char *titles[] = {"Runtime [s]", "Speed-up", "Efficiency [%]", "", curve->bandwidth_name};
    markup(page->stream, "<h3>%s</h3>\n", section_words(arena, curve->region, curve->group));
    html_table_start(page->stream, "CPUs", titles, LENGTH(titles) - !curve->bandwidth_name);
    for (const struct scaling_point *it = curve->points; it < curve->points + curve->point_count;
         it++) {
        markup(page->stream, "<tr><th>%zu</th>", (size_t)it->cpu_count);
        html_value_cell(page->stream, arena, &it->seconds, NULL);
        html_value_cell(page->stream, arena, &it->speed_up, NULL);
        html_value_cell(page->stream, arena, &it->efficiency, NULL);
        html_share_cell(page->stream, it->efficiency.number);
        if (curve->bandwidth_name) {
            html_value_cell(page->stream, arena, &it->bandwidth, NULL);
            footnotes_add(&footnotes, curve->bandwidth_name, &it->bandwidth);
        }
        fputs("</tr>\n", page->stream);
    }
    html_table_end(page->stream);
    html_footnotes(page->stream, &footnotes);
    if (curve->saturation)
        markup(page->stream, "<p>Bandwidth saturates at %zu CPU%s.</p>\n",
               (size_t)curve->saturation, curve->saturation == 1 ? "" : "s");
}

void page_scaling(struct page *page, const struct cw_result *result)
{
    struct scaling_curve *curves;
    size_t count;
    or_die(scaling_gather(&page->arena, result, &curves, &count));
    page_chapter(page, "Scaling");
    for (size_t i = 0; i < count; i++)
        write_curve(page, &curves[i]);
}
