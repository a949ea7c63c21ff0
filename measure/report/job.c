/* The ranks of a job: a column each if they are few, and else how they are distributed. */
#include <stdlib.h>
#include <string.h>

#include "analysis/merge.h"
#include "analysis/quantile.h"
#include "document/remarks.h"
#include "document/run.h"
#include "document/sheets.h"
#include "document/words.h"
#include "report/builders.h"
#include "support/status.h"

enum { FEW = 8, SLOWEST_NAMED = 3, HOSTS_UNFOLDED = 2, MOST_HOSTS_DRAWN = 64 };
enum {
    TOTAL,
    QUALITY,
    LOWEST,
    LOWER_QUARTILE,
    MEDIAN,
    UPPER_QUARTILE,
    HIGHEST,
    IMBALANCE,
    MOST_AT,
    COLUMNS
};

/* Less would be shown as 0.0%. */
static const double LEAST_IMBALANCE = 0.0005;

static bool are_few(const struct document *document, size_t count)
{
    return count <= FEW || document->is_verbose;
}

static void fill_distribution(struct document *document, struct grid_row *row,
                              const struct sheet *sheet, const struct sheet_line *line,
                              const char **scopes)
{
    row->cells[TOTAL] = value_cell(&line->statistics[STAT_TOTAL]);
    row->cells[QUALITY] = quality_cell(document, &line->statistics[STAT_TOTAL]);
    for (size_t i = 0; i < sheet->column_count; i++)
        row_add_bar(document, row, scopes[i], &line->cells[i]);
    const struct value *mean = &line->statistics[STAT_MEAN];
    const struct spread *spread = line->spread;
    if (spread->count < 2 || !status_has_number(mean->status))
        return;
    for (size_t quarter = 0; quarter <= QUARTERS; quarter++)
        row->cells[LOWEST + quarter] = value_cell(&spread->quartiles[quarter]);
    double highest = spread->quartiles[QUARTERS].number;
    if (mean->number > 0 && highest >= (1 + LEAST_IMBALANCE) * mean->number) {
        row->cells[IMBALANCE] = percent_cell(document, NULL, 100 * (highest / mean->number - 1));
        row->cells[MOST_AT].text = document_text(document, "%s", spread->highest_at);
    }
}

static void describe_distribution(struct document *document, const struct sheet *by_rank)
{
    static const char *const titles[COLUMNS] = {"total", "status", "min",       "25%",   "median",
                                                "75%",   "max",    "imbalance", "max at"};
    const char **scopes = scope_titles(document, by_rank);
    struct line_grids grids = line_grids_add(document, titles, COLUMNS);
    for (const struct sheet_line *line = by_rank->lines;
         line < by_rank->lines + by_rank->line_count; line++)
        if (line_is_shown(by_rank, line))
            fill_distribution(document, line_grids_add_row(document, &grids, line), by_rank, line,
                              scopes);
    share_tree_finish(document, grids.tree, by_rank->lines, by_rank->line_count);
    document_check(document, footnotes_add_sheet(&document->footnotes, by_rank));
}

static void describe_slowest(struct document *document, const struct job *job,
                             const struct topic *topic)
{
    struct ranked *order = document_need(
        document, ARENA_NEW(&document->scratch, struct ranked, topic->rank_section_count));
    for (size_t i = 0; i < topic->rank_section_count; i++) {
        topic_prefetch(topic, &topic->rank_sections[i]);
        order[i] = (struct ranked){rank_section_head(&topic->rank_sections[i]).seconds, i};
    }
    qsort(order, topic->rank_section_count, sizeof *order, ranked_descending);

    bool *is_named = document_need(document, ARENA_NEW(&document->scratch, bool, job->host_count));
    const char *ranks = "", *hosts = "";
    for (size_t i = 0, host_count = 0; i < topic->rank_section_count && host_count < SLOWEST_NAMED;
         i++) {
        const struct rank_section *rank_section = &topic->rank_sections[order[i].index];
        if (i >= SLOWEST_NAMED && is_named[rank_section->host])
            continue;
        const char *seconds =
            document_need(document, number_words(&document->scratch, order[i].number, -1));
        if (i < SLOWEST_NAMED)
            ranks = document_text(document, "%s%s%d on %s (%s s)", ranks, i ? ", " : "",
                                  rank_section->run->rank, rank_section->run->host, seconds);
        if (!is_named[rank_section->host])
            hosts = document_text(document, "%s%s%s (%s s)", hosts, host_count++ ? ", " : "",
                                  rank_section->run->host, seconds);
        is_named[rank_section->host] = true;
    }
    document_add_fact(document, "Slowest ranks", ranks);
    if (job->host_count > 1)
        document_add_fact(document, "Slowest hosts", hosts);
}

static void describe_ranks(struct document *document, const struct job *job,
                           const struct topic *topic, const struct sheet *by_rank)
{
    if (are_few(document, topic->rank_section_count)) {
        describe_sheet(document, by_rank);
    } else {
        describe_distribution(document, by_rank);
        describe_slowest(document, job, topic);
    }
    if (job->host_count > 1 && job->host_count < job->run_count &&
        are_few(document, job->host_count)) {
        struct sheet by_host;
        document_check(document, sheet_by_host(&document->scratch, job, topic, by_rank, &by_host));
        const char *title = document_text(document, "%s, by host",
                                          section_words(document, topic->region, topic->group));
        document_add(document, (struct document_block){BLOCK_HEADING, .text = title});
        describe_sheet(document, &by_host);
    }
}

static void describe_members(struct document *document, const struct job *job)
{
    struct remarks remarks = {document, .rank_count = job->run_count};
    for (size_t i = 0; i < job->run_count; i++)
        remarks_add(&remarks,
                    (struct document_block){BLOCK_FACT, "CPU",
                                            .text = machine_words(document, job->runs[i])},
                    job->runs[i]);
    for (size_t i = 0; i < job->run_count; i++)
        if (job->runs[i]->counted)
            remarks_add(
                &remarks,
                (struct document_block){BLOCK_FACT, "Counted", .text = job->runs[i]->counted},
                job->runs[i]);
    remarks_tell(&remarks);
    if (!are_few(document, job->run_count))
        return;
    struct grid *grid = document_add_grid(document, "Rank", (const char *[]){"host", "CPUs"}, 2);
    grid->columns[0].is_text = grid->columns[1].is_text = true;
    for (size_t i = 0; i < job->run_count; i++) {
        struct grid_row *row =
            document_add_row(document, grid, document_text(document, "%d", job->runs[i]->rank));
        row->cells[0].text = job->runs[i]->host;
        row->cells[1].text = cpus_words(document, job->runs[i]);
    }
}

static void describe_hosts(struct document *document, const struct job *job)
{
    const struct run **runs = DOCUMENT_NEW(document, const struct run *, job->run_count);
    document_add_chapter(
        document,
        job->host_count > MOST_HOSTS_DRAWN
            ? document_text(document, "Placement on the first %d hosts", MOST_HOSTS_DRAWN)
            : "Placement",
        CHAPTER_MAIN);
    for (size_t host = 0; host < job->host_count && host < MOST_HOSTS_DRAWN; host++) {
        size_t count = 0;
        for (size_t i = 0; i < job->run_count; i++)
            if (strcmp(job->runs[i]->host, job->hosts[host]) == 0)
                runs[count++] = job->runs[i];
        document_add_chapter(document,
                             document_text(document, "%s: %zu rank%s", job->hosts[host], count,
                                           count == 1 ? "" : "s"),
                             host < HOSTS_UNFOLDED ? CHAPTER_MINOR : CHAPTER_FOLDED);
        document_add_chart(document, BLOCK_PLACEMENT_CHART,
                           (struct chart){runs, .run_count = count});
    }
}

void describe_job_facts(struct document *document, const struct job *job)
{
    document_add_fact(document, "Job",
                      document_text(document, "%u ranks on %zu host%s", job->rank_count,
                                    job->host_count, job->host_count > 1 ? "s" : ""));
    describe_members(document, job);
}

void describe_job(struct document *document, const struct job *job)
{
    if (job->runs[0]->command)
        document_add_fact(document, "Command", command_words(document, job->runs[0]));
    describe_job_facts(document, job);
    if (job->missing)
        document_add_note(
            document, "Missing",
            document_text(document, "rank%s %s left no whole result, so the totals are too low.",
                          strpbrk(job->missing, ",-") ? "s" : "", job->missing),
            true);
    describe_job_groups(document, job, describe_ranks);
    describe_hosts(document, job);
}
