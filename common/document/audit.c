#include "document/audit.h"

#include <sys/param.h>

/* Beyond this many threads, as under make or a script, those that hardly ran are left out. */
enum { FEW_THREADS = 40, MINOR_RATIO = 100 };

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

static void describe_threads(struct document *document, const struct audit *audit)
{
    static const char *const titles[] = {"Name", "Allowed", "Seen on", "CPU time [s]",
                                         "Migrations"};
    struct grid *grid = document_add_grid(document, "Thread", titles, THREAD_COLUMNS);
    grid->columns[NAME].is_text = grid->columns[ALLOWED].is_text = grid->columns[SEEN].is_text =
        true;
    int64_t least_ns = AUDIT_UNKNOWN;
    for (size_t i = 0; audit->thread_count > FEW_THREADS && i < audit->thread_count; i++)
        least_ns = MAX(least_ns, audit->threads[i].cpu_ns / MINOR_RATIO);
    for (size_t i = 0; i < audit->thread_count; i++) {
        const struct audit_thread *thread = &audit->threads[i];
        if (thread->cpu_ns < least_ns)
            continue;
        struct grid_row *row =
            document_add_row(document, grid, document_text(document, "%u", thread->id));
        row->depth = thread->number > 0;
        row->cells[NAME].text = thread->name;
        row->cells[ALLOWED] = cpus_cell(document, &thread->allowed);
        row->cells[SEEN] = cpus_cell(document, &thread->seen);
        row->cells[CPU_TIME] = figure_cell(thread->cpu_ns, 1e-9);
        row->cells[MIGRATIONS] = figure_cell(thread->migrations, 1);
    }
    if (grid->row_count < audit->thread_count)
        document_add_notice(
            document, "note",
            document_text(document,
                          "There are %zu more that hardly ran; --json and -O list them all.",
                          audit->thread_count - grid->row_count),
            false);
}

static void describe_nodes(struct document *document, const struct audit *audit)
{
    double total = 0;
    for (size_t i = 0; i < audit->node_count; i++)
        total += (double)audit->nodes[i].bytes;
    if (total == 0) {
        document_add_notice(document, "note", "Where the pages lay could not be read.", false);
        return;
    }
    static const char *const titles[] = {"Pages", "MiB", "Share", "Where"};
    struct grid *grid = document_add_grid(document, "Node", titles, NODE_COLUMNS);
    grid->columns[WHERE].is_text = true;
    for (size_t i = 0; i < audit->node_count; i++) {
        const struct audit_node *node = &audit->nodes[i];
        struct grid_cell *cells =
            document_add_row(document, grid, document_text(document, "M%u", node->number))->cells;
        cells[PAGES] = figure_cell(node->pages, 1);
        cells[MEBIBYTES] = figure_cell(node->bytes, 1.0 / (1 << 20));
        cells[SHARE].share = 100 * (double)node->bytes / total;
        cells[SHARE].text = document_text(document, "%.0f%%", cells[SHARE].share);
        cells[WHERE].text = node->local ? "local" : "remote";
    }
}

void describe_audit(struct document *document, const struct audit *audit)
{
    document_add_chapter(document, "Placement audit", CHAPTER_MAIN);
    if (audit->cpus.count)
        document_add_fact(document, "CPUs",
                          document_need(document, cpu_list_text(&document->arena, &audit->cpus)));
    describe_threads(document, audit);
    describe_nodes(document, audit);
    for (size_t i = 0; i < audit->warning_count; i++)
        document_add_notice(document, "warning", audit->warnings[i].text, true);
    if (!audit->warning_count)
        document_add_fact(document, "Result", "No warnings.");
}
