/* A run's ceilings, and where the run and its regions stand under them. */
#include "document/run.h"
#include "document/sheets.h"
#include "report/builders.h"

enum { FEW_ROOFLINES = 4 };
enum { PEAK, UNIT, RIDGE, KERNEL, CEILING_COLUMNS };
/* The figures before the share have their own columns first. */
enum { BOUND = ROOFLINE_SHARE, SHARE, QUALITY, POINT_COLUMNS };

static void describe_ceilings(struct document *document, const struct run *run)
{
    static const char *const titles[] = {"peak", "unit", "DP ridge [FLOP/Byte]", "kernel"};
    struct grid *grid = document_add_grid(document, "Ceiling", titles, CEILING_COLUMNS);
    grid->columns[UNIT].is_text = grid->columns[KERNEL].is_text = true;
    const struct ceiling *dp = roofline_ceiling(run, CEILING_DP);
    for (const struct ceiling *it = run->ceilings; it < run->ceilings + run->ceiling_count; it++) {
        struct grid_cell *cells = document_add_row(document, grid, it->name)->cells;
        cells[PEAK] = number_cell(1e-6 * it->rate);
        cells[UNIT].text = roofline_unit(it);
        cells[KERNEL].text = it->kernel;
        if (dp && it->is_bandwidth)
            cells[RIDGE].text = document_text(document, "%.2f", dp->rate / it->rate);
    }
}

static void describe_point(struct document *document, struct grid *grid,
                           const struct roofline_point *point)
{
    const char *name = roofline_point_name(point);
    struct grid_cell *cells = document_add_row(document, grid, name)->cells;
    for (size_t i = 0; i < ROOFLINE_SHARE; i++)
        cells[i] = value_cell(&point->figures[i]);
    document_add_footnote(document, name, &point->figures[ROOFLINE_FLOPS]);
    document_add_footnote(document, name, &point->figures[ROOFLINE_BANDWIDTH]);
    document_add_footnote(
        document, name,
        &(struct value){CW_STATUS_MEASURED, .coverage = 1, .note = point->own_caveat});
    if (!point->binding)
        return;
    const struct value *share = &point->figures[ROOFLINE_SHARE];
    cells[BOUND].text =
        document_text(document, "%s (%s)", roofline_side(point->binding), point->binding->name);
    cells[SHARE] = percent_cell(document, NULL, share->number);
    cells[SHARE].share = share->number;
    cells[QUALITY] = quality_cell(document, share);
}

void describe_roofline(struct document *document, const struct run *run, const char *which)
{
    if (!run->ceiling_count)
        return;
    struct roofline_point *points;
    size_t count;
    document_check(document, roofline_place(&document->arena, run, &points, &count));
    const char *subject = document_need(document, roofline_subject(&document->arena, run));
    document_add_chapter(document, document_text(document, "Roofline of %s%s", subject, which),
                         CHAPTER_MAIN);
    document_add_chart(document, BLOCK_ROOFLINE_CHART,
                       (struct chart){&run, 1, points, .point_count = count});
    describe_ceilings(document, run);

    static const char *const titles[] = {"MFLOP/s",  "MBytes/s", "FLOP/Byte",
                                         "bound by", "share",    "status"};
    struct grid *grid = document_add_grid(document, "Work", titles, POINT_COLUMNS);
    bool is_any_placed = false;
    for (size_t i = 0; i < count; i++) {
        describe_point(document, grid, &points[i]);
        is_any_placed |= points[i].binding != NULL;
    }
    if (count && !is_any_placed)
        document_add_notice(
            document, "note",
            "Placing needs both FLOPs and bytes. Where -g MEM_DP cannot count them, "
            "state them with cw_region_declare() and run with -m.",
            false);
}

void describe_rooflines(struct document *document, const struct cw_result *result)
{
    const char *which = result_repeat_count(result) > 1 ? ", in the first repeat" : "";
    size_t count = 0;
    for (size_t i = 0; i < result->run_count; i++) {
        const struct run *run = result->runs[i];
        if (run->ceiling_count && !run->repeat &&
            (++count <= FEW_ROOFLINES || document->is_verbose))
            describe_roofline(document, run_with_rows(document, run), which);
    }
    if (count > FEW_ROOFLINES && !document->is_verbose)
        document_add_notice(
            document, "note",
            document_text(document, "%zu more rooflines; -V shows them.", count - FEW_ROOFLINES),
            false);
}
