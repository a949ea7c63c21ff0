#include "document/audit.h"

#include <sys/param.h>

#include "analysis/clash.h"
#include "document/words.h"

/* Beyond this many threads, as under make or a script, those that hardly ran are left out. */
enum { FEW_THREADS = 40, MINOR_RATIO = 100 };
enum { FEW_RANKS = 8 };

enum { NAME, ALLOWED, SEEN, CPU_TIME, MIGRATIONS, THREAD_COLUMNS };
enum { PAGES, MEBIBYTES, SHARE, WHERE, NODE_COLUMNS };

static struct grid_cell cpus_cell(struct document *document, const struct idset *set)
{
    const char *text = document_need(document, idset_text(&document->arena, set));
    return (struct grid_cell){.text = *text ? text : "-"};
}

static struct grid_cell figure_cell(int64_t figure, double scale)
{
    return figure == AUDIT_UNKNOWN ? (struct grid_cell){.text = "-"}
                                   : number_cell((double)figure * scale);
}

/* What leads the label of a process or node in a job's table. */
static const char *rank_label(struct document *document, const struct run *run, bool by_rank)
{
    return by_rank ? document_text(document, "rank %d: ", run->rank) : "";
}

/* Gives the number of threads that it leaves out. */
static size_t add_thread_rows(struct document *document, struct grid *grid,
                              const struct audit *audit, const char *lead)
{
    size_t left_out = 0;
    int64_t least_ns = AUDIT_UNKNOWN;
    for (size_t i = 0; audit->thread_count > FEW_THREADS && i < audit->thread_count; i++)
        least_ns = MAX(least_ns, audit->threads[i].cpu_ns / MINOR_RATIO);
    for (size_t i = 0; i < audit->thread_count; i++) {
        const struct audit_thread *thread = &audit->threads[i];
        if (thread->cpu_ns < least_ns) {
            left_out++;
            continue;
        }
        struct grid_row *row = document_add_row(
            document, grid,
            document_text(document, "%s%u", thread->number ? "" : lead, thread->id));
        row->depth = thread->number > 0;
        row->cells[NAME].text = thread->name;
        row->cells[ALLOWED] = cpus_cell(document, &thread->allowed);
        row->cells[SEEN] = cpus_cell(document, &thread->seen);
        row->cells[CPU_TIME] = figure_cell(thread->cpu_ns, 1e-9);
        row->cells[MIGRATIONS] = figure_cell(thread->migrations, 1);
    }
    return left_out;
}

static void describe_threads(struct document *document, const struct run *const *runs, size_t count,
                             bool by_rank)
{
    static const char *const titles[] = {"Name", "Allowed", "Seen on", "CPU time [s]",
                                         "Migrations"};
    struct grid *grid = document_add_grid(document, "Thread", titles, THREAD_COLUMNS);
    grid->columns[NAME].is_text = grid->columns[ALLOWED].is_text = grid->columns[SEEN].is_text =
        true;
    size_t left_out = 0;
    for (size_t i = 0; i < count; i++) {
        left_out +=
            add_thread_rows(document, grid, runs[i]->audit, rank_label(document, runs[i], by_rank));
    }
    if (left_out)
        document_add_notice(
            document, "note",
            document_text(document,
                          "There are %zu more that hardly ran; --json and -O list them all.",
                          left_out),
            false);
}

static double total_bytes(const struct audit *audit)
{
    double total = 0;
    for (size_t i = 0; i < audit->node_count; i++)
        total += (double)audit->nodes[i].bytes;
    return total;
}

/* A job's table leaves out the nodes on which a rank had nothing. */
static void add_node_rows(struct document *document, struct grid *grid, const struct run *run,
                          bool by_rank)
{
    const struct audit *audit = run->audit;
    const char *lead = rank_label(document, run, by_rank);
    double total = total_bytes(audit);
    for (size_t i = 0; i < audit->node_count; i++) {
        const struct audit_node *node = &audit->nodes[i];
        if (by_rank && !node->bytes)
            continue;
        const char *label = document_text(document, "%sM%u", lead, node->number);
        struct grid_cell *cells = document_add_row(document, grid, label)->cells;
        cells[PAGES] = figure_cell(node->pages, 1);
        cells[MEBIBYTES] = figure_cell(node->bytes, 1.0 / (1 << 20));
        cells[SHARE].share = 100 * (double)node->bytes / total;
        cells[SHARE].text = document_text(document, "%.0f%%", cells[SHARE].share);
        cells[WHERE].text = node->local ? "local" : "remote";
    }
}

static void describe_nodes(struct document *document, const struct run *const *runs, size_t count,
                           bool by_rank)
{
    static const char *const titles[] = {"Pages", "MiB", "Share", "Where"};
    struct grid *grid = NULL;
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (total_bytes(runs[i]->audit) == 0)
            continue;
        if (!known++) {
            grid = document_add_grid(document, "Node", titles, NODE_COLUMNS);
            grid->columns[WHERE].is_text = true;
        }
        add_node_rows(document, grid, runs[i], by_rank);
    }
    if (known < count)
        document_add_notice(document, "note",
                            known ? "Where the other ranks' pages lay could not be read."
                                  : "Where the pages lay could not be read.",
                            false);
}

/* An older stored audit has no warning of its own for a program that failed. */
static bool is_clean(const struct run *run)
{
    return run->audit && !run->audit->warning_count && !run->exit_status;
}

void describe_audit_tables(struct document *document, const char *title, const struct run *run)
{
    const struct cpu_list *cpus = &run->audit->cpus;
    document_add_chapter(document, title, CHAPTER_MAIN);
    if (cpus->count)
        document_add_fact(document, "CPUs",
                          document_need(document, cpu_list_words(&document->arena, cpus)));
    describe_threads(document, &run, 1, false);
    describe_nodes(document, &run, 1, false);
}

void describe_audit(struct document *document, const struct run *run)
{
    const struct audit *audit = run->audit;
    const char *title = run->rank < 0 ? "Placement audit"
                                      : document_text(document, "Placement audit of rank %d on %s",
                                                      run->rank, run->host);
    describe_audit_tables(document, title, run);
    for (size_t i = 0; i < audit->warning_count; i++)
        document_add_notice(document, "warning", audit->warnings[i].text, true);
    if (is_clean(run))
        document_add_fact(document, "Result", "No warnings.");
}

/* Warns of the first CPU that several ranks had to share, which no rank's own audit can see. */
static bool warn_of_shared_cpus(struct document *document, const struct job *job)
{
    struct rank_clash clash;
    document_check(document, job_find_clash(&document->arena, job, &clash));
    if (!clash.first)
        return false;
    document_add_notice(
        document, "warning",
        document_text(document, "ranks %d and %d on %s both had a busy thread bound to CPU %u%s",
                      clash.first->rank, clash.second->rank, clash.first->host, clash.cpu,
                      clash.count > 1 ? ", and there are more such cases" : ""),
        true);
    return true;
}

void describe_job_audit(struct document *document, const struct job *job)
{
    const struct run **runs = DOCUMENT_NEW(document, const struct run *, job->run_count);
    size_t count = 0, clean = 0;
    for (size_t i = 0; i < job->run_count; i++) {
        if (job->runs[i]->audit)
            runs[count++] = job->runs[i];
        clean += is_clean(job->runs[i]);
    }
    if (!count)
        return;
    document_add_chapter(document, "Placement audit", CHAPTER_MAIN);
    size_t shown = document->is_verbose ? count : MIN(count, FEW_RANKS);
    describe_threads(document, runs, shown, true);
    describe_nodes(document, runs, shown, true);
    if (shown < count)
        document_add_notice(document, "note",
                            document_text(document,
                                          "These are the first %zu of %zu ranks; -V and -O list "
                                          "them all. The warnings cover every rank.",
                                          shown, count),
                            false);
    if (!warn_of_shared_cpus(document, job) && clean == job->run_count && !job->missing)
        document_add_fact(document, "Result", "No warnings.");
}
