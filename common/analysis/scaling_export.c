/* A sweep's curves as JSON and CSV. */
#include "analysis/scaling.h"
#include "results/csv.h"
#include "results/store_format.h"
#include "support/error.h"

static json_t *point_to_json(const struct scaling_point *point, bool is_of_ranks)
{
    /* A step of ranks has as many CPUs as those were pinned to. */
    const struct run *first = point->runs->runs[0];

    size_t cpus = is_of_ranks ? 0 : point->step;
    for (size_t i = 0; is_of_ranks && i < point->runs->run_count; i++)
        if (point->runs->runs[i]->repeat == first->repeat)
            cpus += point->runs->runs[i]->cpus.count;
    return json_pack(
        "{so so so so so so}", "cpus", cpus ? json_integer((json_int_t)cpus) : json_null(), "ranks",
        is_of_ranks ? json_integer(point->step) : json_null(), "seconds",
        value_to_json(&point->seconds), "speed_up", value_to_json(&point->speed_up), "efficiency",
        value_to_json(&point->efficiency), "bandwidth", value_or_null(&point->bandwidth));
}

static json_t *fit_to_json(const struct scaling_curve *curve)
{
    const struct amdahl_fit *fit = &curve->amdahl;
    if (!fit->step_count)
        return json_null();
    return json_pack("{so so si si sf}", "serial_percent", value_to_json(&curve->serial_percent),
                     "limit", value_to_json(&curve->limit), "steps", (int)fit->step_count,
                     "last_step", (int)fit->last_step, "deviation", fit->deviation);
}

int scaling_write_json(struct json_list *list, const struct scaling_curve *curves, size_t count)
{
    TRY(list_open(list, json_pack("{ss}", "kind", "scaling"), "curves"));
    for (size_t i = 0; i < count; i++) {
        const struct scaling_curve *curve = &curves[i];
        json_t *points = json_array();
        for (size_t j = 0; j < curve->point_count; j++)
            points = appended(points, point_to_json(&curve->points[j], curve->is_of_ranks));
        TRY(list_add(list,
                     json_pack("{ss ss? so so so}", "group", curve->group, "region", curve->region,
                               "saturation",
                               curve->saturation ? json_integer(curve->saturation) : json_null(),
                               "amdahl", fit_to_json(curve), "points", points)));
    }
    list_close(list);
    return 0;
}

static void write_curve(FILE *stream, const struct run *last, const struct scaling_curve *curve)
{
    static const struct sheet_line seconds = {LINE_METRIC, .name = RUNTIME_NAME, .unit = "s"},
                                   speed_up = {LINE_METRIC, .name = "Speed-up"},
                                   efficiency = {LINE_METRIC, .name = "Efficiency [%]",
                                                 .unit = "%"},
                                   serial = {LINE_METRIC, .name = "Serial part [%]", .unit = "%"},
                                   limit = {LINE_METRIC, .name = "Speed-up limit"};
    char label[128];
    bool is_job = last->rank_count > 1;
    const struct csv_place place = {is_job ? NULL : last->host, is_job ? -1 : last->rank,
                                    curve->region, curve->group, .label = label};
    for (size_t i = 0; i < curve->point_count; i++) {
        const struct scaling_point *point = &curve->points[i];
        snprintf(label, sizeof label, "on %u %s%s", point->step, run_step_noun(last),
                 point->step > 1 ? "s" : "");
        result_csv_value(stream, &place, "median", &seconds, &point->seconds);
        result_csv_value(stream, &place, "total", &speed_up, &point->speed_up);
        result_csv_value(stream, &place, "total", &efficiency, &point->efficiency);
    }
    snprintf(label, sizeof label, "by Amdahl's law, from %zu steps", curve->amdahl.step_count);
    result_csv_value(stream, &place, "total", &serial, &curve->serial_percent);
    result_csv_value(stream, &place, "total", &limit, &curve->limit);
}

int scaling_write_csv(FILE *stream, struct arena *arena, const struct cw_result *result)
{
    struct scaling_curve *curves;
    size_t count;
    TRY(scaling_gather(arena, result, &curves, &count));
    for (size_t i = 0; i < count; i++)
        write_curve(stream, result->runs[result->run_count - 1], &curves[i]);
    return 0;
}
