#include "roofline/tables.h"

#include <math.h>

#include "analysis/series.h"
#include "cli/message.h"
#include "support/status.h"
#include "view/words.h"

enum { MOST_PRINTED = 4 };
enum { PEAK_COLUMN, UNIT_COLUMN, RIDGE_COLUMN, KERNEL_COLUMN, CEILING_COLUMNS };
/* The figures before the share have their own columns first. */
enum { BOUND_COLUMN = ROOFLINE_SHARE, SHARE_COLUMN, SOURCE_COLUMN, POINT_COLUMNS };

const char *roofline_point_name(const struct roofline_point *point)
{
    return point->region ? point->region : "whole run";
}

const char *roofline_number(struct arena *arena, double number)
{
    return format_text(arena, fabs(number) < 1000 ? "%.4g" : "%.0f", number);
}

static struct grid ceilings_grid(struct arena *arena, const struct run *run)
{
    struct grid grid = grid_new(arena, "Ceiling", run->ceiling_count, CEILING_COLUMNS);
    grid.titles[PEAK_COLUMN] = "peak";
    grid.titles[UNIT_COLUMN] = "unit";
    grid.titles[RIDGE_COLUMN] = "DP ridge [FLOP/Byte]";
    grid.titles[KERNEL_COLUMN] = "kernel";
    const struct ceiling *dp = roofline_ceiling(run, "DP");
    for (size_t i = 0; i < run->ceiling_count; i++) {
        const struct ceiling *ceiling = &run->ceilings[i];
        grid.labels[i] = ceiling->name;
        *grid_cell(&grid, i, PEAK_COLUMN) = roofline_number(arena, 1e-6 * ceiling->rate);
        *grid_cell(&grid, i, UNIT_COLUMN) = roofline_unit(ceiling);
        *grid_cell(&grid, i, KERNEL_COLUMN) = ceiling->kernel;
        if (dp && ceiling->is_bandwidth)
            *grid_cell(&grid, i, RIDGE_COLUMN) =
                format_text(arena, "%.2f", dp->rate / ceiling->rate);
    }
    return grid;
}

static void fill_point(struct grid *grid, size_t line, const struct roofline_point *point)
{
    struct arena *arena = grid->arena;
    const struct value *share = &point->figures[ROOFLINE_SHARE];
    grid->labels[line] = roofline_point_name(point);
    for (size_t i = 0; i < ROOFLINE_SHARE; i++) {
        const struct value *figure = &point->figures[i];
        *grid_cell(grid, line, i) =
            status_has_number(figure->status)
                ? format_text(arena, "%s%s", figure->coverage < 1 ? "~" : "",
                              roofline_number(arena, figure->number))
                : cw_status_name(figure->status);
    }
    if (!point->binding)
        return;
    *grid_cell(grid, line, BOUND_COLUMN) =
        format_text(arena, "%s (%s)", roofline_side(point->binding), point->binding->name);
    *grid_cell(grid, line, SHARE_COLUMN) = format_text(arena, "%.1f%%", share->number);
    *grid_cell(grid, line, SOURCE_COLUMN) = cw_status_name(share->status);
}

static void add_footnotes(struct footnotes *footnotes, const struct roofline_point *point)
{
    const char *name = roofline_point_name(point);
    footnotes_add(footnotes, name, &point->figures[ROOFLINE_FLOPS]);
    footnotes_add(footnotes, name, &point->figures[ROOFLINE_BANDWIDTH]);
    footnotes_add(
        footnotes, name,
        &(struct value){.status = CW_STATUS_MEASURED, .coverage = 1, .note = point->caveat});
}

struct roofline_tables roofline_tables_of(struct arena *arena, const struct run *run)
{
    struct roofline_point *points;
    size_t count;
    or_die(roofline_place(arena, run, &points, &count));
    struct roofline_tables tables = {
        .ceilings = ceilings_grid(arena, run),
        .points = grid_new(arena, "Work", count, POINT_COLUMNS),
    };
    static const char *const titles[POINT_COLUMNS] = {"MFLOP/s",  "MBytes/s", "FLOP/Byte",
                                                      "bound by", "share",    "status"};
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        tables.points.titles[i] = titles[i];
    bool placed = false;
    for (size_t i = 0; i < count; i++) {
        fill_point(&tables.points, i, &points[i]);
        add_footnotes(&tables.footnotes, &points[i]);
        placed |= points[i].binding != NULL;
    }
    if (count && !placed)
        tables.advice = "Placing needs both FLOPs and bytes. Where -g MEM_DP cannot count them, "
                        "state them with cw_region_declare() and run with -m.";
    return tables;
}

const char *roofline_subject(struct arena *arena, const struct run *run)
{
    unsigned cpus = run->ceilings[0].cpu_count;
    return format_text(arena, "%s%u CPU%s",
                       run->rank >= 0 ? format_text(arena, "rank %d, ", run->rank) : "", cpus,
                       cpus == 1 ? "" : "s");
}

static void print_tables(FILE *stream, const struct run *run, const char *which)
{
    struct arena arena = {0};
    struct roofline_tables tables = roofline_tables_of(&arena, run);
    print_heading(stream,
                  format_text(&arena, "Roofline of %s%s", roofline_subject(&arena, run), which));
    grid_print(stream, &tables.ceilings);
    if (tables.points.line_count)
        grid_print(stream, &tables.points);
    footnotes_print(stream, &tables.footnotes);
    if (tables.advice)
        print_fact(stream, "note", tables.advice);
    arena_release(&arena);
}

void roofline_print(FILE *stream, const struct run *run)
{
    if (run->ceiling_count)
        print_tables(stream, run, "");
}

void roofline_print_several(FILE *stream, const struct cw_result *result)
{
    const char *which = result_repeat_count(result) > 1 ? ", in the first repeat" : "";
    size_t count = 0;
    for (size_t i = 0; i < result->run_count; i++) {
        const struct run *run = result->runs[i];
        if (run->ceiling_count && !run->repeat && (++count <= MOST_PRINTED || voice.verbose))
            print_tables(stream, run, which);
    }
    if (count > MOST_PRINTED && !voice.verbose)
        fprintf(stream, "\n%zu more rooflines; -V shows them.\n", count - MOST_PRINTED);
}
