/* A roofline as CSV rows and as JSON. */
#include "analysis/roofline.h"

#include "results/csv.h"
#include "results/store_format.h"
#include "support/error.h"

static const struct sheet_line figure_lines[ROOFLINE_FIGURE_COUNT] = {
    [ROOFLINE_FLOPS] = {.kind = LINE_METRIC, .name = "Performance [MFLOP/s]", .unit = "MFLOP/s"},
    [ROOFLINE_BANDWIDTH] = {.kind = LINE_METRIC,
                            .name = "Bandwidth [MBytes/s]",
                            .unit = "MBytes/s"},
    [ROOFLINE_INTENSITY] = {.kind = LINE_METRIC,
                            .name = "Intensity [FLOP/Byte]",
                            .unit = "FLOP/Byte"},
    [ROOFLINE_SHARE] = {.kind = LINE_METRIC, .name = "Share of ceiling [%]", .unit = "%"},
};

static int write_ceiling(struct arena *arena, FILE *stream, const struct csv_place *place,
                         const struct ceiling *ceiling)
{
    const char *unit = roofline_unit(ceiling);
    const struct sheet_line line = {
        .kind = LINE_METRIC,
        .name = arena_printf(arena, "%s ceiling [%s]", ceiling->name, unit),
        .unit = unit,
    };
    const struct value value = {.status = CW_STATUS_MEASURED,
                                .number = 1e-6 * ceiling->rate,
                                .coverage = 1,
                                .note = ceiling->kernel};
    if (!line.name)
        return error_no_memory();
    result_csv_value(stream, place, "total", &line, &value);
    return 0;
}

static int write_point(struct arena *arena, FILE *stream, struct csv_place place,
                       struct roofline_point *point)
{
    place.region = point->region;
    place.note = point->caveat;
    struct value *share = &point->figures[ROOFLINE_SHARE];
    if (point->binding) {
        share->note = arena_printf(arena, "%s-bound: %s", roofline_side(point->binding),
                                   point->binding->name);
        if (!share->note)
            return error_no_memory();
    }
    for (size_t i = 0; i < ROOFLINE_FIGURE_COUNT; i++)
        result_csv_value(stream, &place, "total", &figure_lines[i], &point->figures[i]);
    return 0;
}

int roofline_write_csv(FILE *stream, const struct run *run)
{
    const struct csv_place place = {.host = run->host, .rank = run->rank, .group = "Roofline"};
    struct arena scratch = {0};
    struct roofline_point *points;
    size_t count;
    int result = roofline_place(&scratch, run, &points, &count);
    for (size_t i = 0; result >= 0 && i < run->ceiling_count; i++)
        result = write_ceiling(&scratch, stream, &place, &run->ceilings[i]);
    for (size_t i = 0; result >= 0 && i < count; i++)
        result = write_point(&scratch, stream, place, &points[i]);
    arena_release(&scratch);
    return result;
}

static json_t *point_to_json(const struct roofline_point *point)
{
    json_t *metrics = json_object();
    for (size_t i = 0; i < ROOFLINE_FIGURE_COUNT; i++)
        metrics = with_member(metrics, figure_lines[i].name, value_to_json(&point->figures[i]));
    const struct ceiling *binding = point->binding;
    return json_pack("{ss? ss? ss? ss* so}", "region", point->region, "bound",
                     binding ? roofline_side(binding) : NULL, "ceiling",
                     binding ? binding->name : NULL, "note", point->caveat, "metrics", metrics);
}

json_t *roofline_to_json(const struct run *run)
{
    struct arena scratch = {0};
    struct roofline_point *points;
    size_t count;
    json_t *array = roofline_place(&scratch, run, &points, &count) < 0 ? NULL : json_array();
    for (size_t i = 0; i < count; i++)
        array = appended(array, point_to_json(&points[i]));
    arena_release(&scratch);
    return array;
}
