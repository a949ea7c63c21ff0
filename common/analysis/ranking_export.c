/* A trial's rankings as JSON and CSV. */
#include "analysis/ranking.h"
#include "results/csv.h"
#include "results/store_format.h"
#include "support/error.h"

/* A longer one would be cut short in a note. */
enum { LONGEST_COMMAND_IN_CSV = 2000 };

/* Of a placement's time, and of how much slower than the best it is. Bounds need not exist. */
struct estimate_bounds {
    struct value median, low, high;
};

static struct estimate_bounds time_of(const struct ranked_placement *placement)
{
    struct estimate_bounds time = {.median = placement->seconds};
    if (placement->times.count > 1) {
        time.low = time.high = time.median;
        time.low.number = placement->shift.to.low;
        time.high.number = placement->shift.to.high;
    }
    return time;
}

static struct estimate_bounds lag_of(const struct ranked_placement *placement)
{
    const struct shift *shift = &placement->shift;
    struct estimate_bounds lag = {
        .median = percent_of_best(placement, shift->to.value - shift->from.value)};
    if (shift->is_known && placement->standing != STANDING_BEST) {
        lag.low = percent_of_best(placement, shift->low);
        lag.high = percent_of_best(placement, shift->high);
    }
    return lag;
}

static json_t *bounds_to_json(struct estimate_bounds bounds)
{
    return json_pack("{so so so}", "median", value_or_null(&bounds.median), "low",
                     value_or_null(&bounds.low), "high", value_or_null(&bounds.high));
}

static json_t *placement_to_json(const struct ranked_placement *placement)
{
    const struct run *run = placement->runs->runs[0];
    return json_pack(
        "{si ss ss? ss si so sf so ss so}", "variant", (int)run->variant, "label",
        run->variant_label, "purpose", run->purpose, "command", run->pin_command, "runs",
        (int)placement->times.count, "seconds", bounds_to_json(time_of(placement)), "confidence",
        placement->shift.to.confidence, "slower_percent", bounds_to_json(lag_of(placement)),
        "verdict", standing_name(placement->standing), "bandwidth",
        value_or_null(&placement->bandwidth));
}

int rankings_write_json(struct json_list *list, const struct rankings *rankings)
{
    const char *command = rankings->items->items->runs->runs[0]->pin_command;
    TRY(list_open(list, json_pack("{ss ss}", "kind", "trial", "command", command), "rankings"));
    for (size_t i = 0; i < rankings->count; i++) {
        const struct ranking *ranking = &rankings->items[i];
        json_t *placements = json_array();
        for (size_t j = 0; j < ranking->count; j++)
            placements = appended(placements, placement_to_json(&ranking->items[j]));
        TRY(list_add(list, json_pack("{ss? ss? so}", "group", ranking->group, "region",
                                     ranking->region, "placements", placements)));
    }
    list_close(list);
    return 0;
}

static void write_bounds(FILE *stream, const struct csv_place *place, const struct sheet_line *line,
                         struct estimate_bounds bounds)
{
    result_csv_value(stream, place, "median", line, &bounds.median);
    result_csv_value(stream, place, "low", line, &bounds.low);
    result_csv_value(stream, place, "high", line, &bounds.high);
}

static int write_placement(FILE *stream, struct arena *arena, const struct ranking *ranking,
                           size_t index)
{
    static const struct sheet_line position = {LINE_METRIC, .name = "Place"},
                                   seconds = {LINE_METRIC, .name = RUNTIME_NAME, .unit = "s"},
                                   lag = {LINE_METRIC, .name = "Slower [%]", .unit = "%"};
    const struct ranked_placement *placement = &ranking->items[index];
    const struct run *run = placement->runs->runs[0];
    struct csv_place place = {run->rank < 0 ? run->host : NULL, -1, ranking->region, ranking->group,
                              .label = arena_printf(arena, "with %s", run->variant_label)};
    if (!place.label)
        return error_no_memory();
    write_bounds(stream, &place, &seconds, time_of(placement));
    place.note = standing_name(placement->standing);
    write_bounds(stream, &place, &lag, lag_of(placement));
    place.note = strlen(run->pin_command) > LONGEST_COMMAND_IN_CSV ? NULL : run->pin_command;
    result_csv_value(stream, &place, "total", &position,
                     &(struct value){CW_STATUS_MEASURED, .is_count = true, .count = index + 1,
                                     .number = (double)index + 1, .coverage = 1});
    return 0;
}

int rankings_write_csv(FILE *stream, struct arena *arena, const struct cw_result *trial)
{
    struct rankings rankings;
    TRY(rankings_gather(arena, trial, &rankings));
    for (size_t i = 0; i < rankings.count; i++)
        for (size_t j = 0; j < rankings.items[i].count; j++)
            TRY(write_placement(stream, arena, &rankings.items[i], j));
    return 0;
}
