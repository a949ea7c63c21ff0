#include "regions/briefing.h"

#include <stdlib.h>

#include "analysis/export.h"
#include "results/store.h"
#include "support/json.h"

static json_t *gap_to_array(const struct gap *gap)
{
    return json_pack("[i s? s?]", gap->status, gap->reason, gap->remedy);
}

static json_t *batch_to_array(struct arena *arena, const struct batch *batch)
{
    json_t *counters = json_array();
    for (const struct counter *it = batch->counters; it < batch->counters + batch->counter_count;
         it++)
        counters = appended(counters, json_pack("[I I I I I b b b i I]", (json_int_t)it->event,
                                                (json_int_t)it->type, (json_int_t)it->config,
                                                (json_int_t)it->config1, (json_int_t)it->config2,
                                                it->user, it->kernel, it->is_gauge, (int)it->flags,
                                                (json_int_t)it->config3));
    return json_pack("[i i s s? s s o o o]", (int)batch->group, batch->kind, batch->pmu,
                     batch->unit, idset_text(arena, &batch->cpus),
                     idset_text(arena, &batch->served), gap_to_array(&batch->gap),
                     gap_to_array(&batch->stands_in_for), counters);
}

static json_t *plan_to_array(const struct plan *plan, const struct cpu_list *cpus)
{
    struct arena arena = {0};
    json_t *batches = json_array();
    for (size_t i = 0; i < plan->batch_count; i++)
        batches = appended(batches, batch_to_array(&arena, &plan->batches[i]));
    json_t *json =
        json_pack("[i s o]", (int)plan->group_count, cpu_list_text(&arena, cpus), batches);
    arena_release(&arena);
    return json;
}

int briefing_write(const struct plan *plan, const struct cpu_list *cpus, struct run *run,
                   struct ledger_map *map)
{
    if (plan->group_count > MOST_GROUPS)
        return error_set(E2BIG, "regions can take turns on %d groups at most", MOST_GROUPS);
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return error_no_memory();
    /* The plan takes the first line. */
    int status = dump_document(stream, plan_to_array(plan, cpus), JSON_COMPACT);
    if (status >= 0)
        status = result_write_json(stream, &(struct cw_result){.runs = &run, .run_count = 1});
    if (fclose(stream) != 0 && status >= 0)
        status = error_no_memory();
    if (status >= 0)
        status = ledger_create(text, map);
    free(text);
    return status;
}

static int damaged(void)
{
    return error_set(EPROTO, "the memory for regions was overwritten");
}

static int read_gap_array(struct arena *arena, json_t *json, struct gap *gap)
{
    *gap = (struct gap){(enum cw_status)json_integer_value(json_array_get(json, 0)),
                        json_string_value(json_array_get(json, 1)),
                        json_string_value(json_array_get(json, 2))};
    return gap_keep(arena, gap);
}

static int read_counter_array(struct arena *arena, json_t *json, struct batch *batch)
{
    json_int_t event, type, config, config1, config2;
    int user, kernel, is_gauge;
    if (json_unpack(json, "[I I I I I b b b]", &event, &type, &config, &config1, &config2, &user,
                    &kernel, &is_gauge) < 0)
        return damaged();
    return ARENA_PUSH(arena, batch->counters, batch->counter_count,
                      {(size_t)event, (uint32_t)type, (uint64_t)config, (uint64_t)config1,
                       (uint64_t)config2, user, kernel, .is_gauge = is_gauge,
                       .flags = (unsigned)json_integer_value(json_array_get(json, 8)),
                       .config3 = (uint64_t)json_integer_value(json_array_get(json, 9))});
}

static int read_batch_array(struct arena *arena, json_t *json, struct batch *batch)
{
    int group, kind;
    const char *pmu, *cpus, *served;
    json_t *unit, *gap, *stands_in_for, *counters;
    if (json_unpack(json, "[i i s o s s o o o]", &group, &kind, &pmu, &unit, &cpus, &served, &gap,
                    &stands_in_for, &counters) < 0)
        return damaged();
    *batch = (struct batch){(size_t)group, (enum batch_kind)kind, .pmu = arena_strdup(arena, pmu)};
    if (!batch->pmu ||
        (json_is_string(unit) && !(batch->unit = arena_strdup(arena, json_string_value(unit)))))
        return error_no_memory();
    TRY(idset_add_text(arena, &batch->cpus, cpus));
    TRY(idset_add_text(arena, &batch->served, served));
    for (size_t i = 0; i < json_array_size(counters); i++)
        TRY(read_counter_array(arena, json_array_get(counters, i), batch));
    TRY(read_gap_array(arena, gap, &batch->gap));
    return read_gap_array(arena, stands_in_for, &batch->stands_in_for);
}

static int read_plan_array(struct arena *arena, json_t *json, struct plan *plan, struct idset *cpus)
{
    int group_count;
    const char *ranges;
    json_t *batches;
    if (json_unpack(json, "[i s o]", &group_count, &ranges, &batches) < 0)
        return damaged();
    plan->group_count = (size_t)group_count;
    plan->batch_count = json_array_size(batches);
    if (!(plan->batches = ARENA_NEW(arena, struct batch, plan->batch_count)))
        return error_no_memory();
    for (size_t i = 0; i < plan->batch_count; i++)
        TRY(read_batch_array(arena, json_array_get(batches, i), &plan->batches[i]));
    return idset_add_text(arena, cpus, ranges);
}

int briefing_read_plan(struct arena *arena, const struct ledger *ledger, const struct plan **plan,
                       struct idset *cpus)
{
    struct plan *made = ARENA_NEW(arena, struct plan, 1);
    if (!(*plan = made))
        return error_no_memory();
    json_t *json = json_loads(ledger_briefing(ledger), JSON_DISABLE_EOF_CHECK, NULL);
    int status = read_plan_array(arena, json, made, cpus);
    json_decref(json);
    return status;
}

int briefing_read_run(const struct ledger *ledger, struct cw_result **result)
{
    const char *text = strchrnul(ledger_briefing(ledger), '\n');
    if (!(*result = result_new()))
        return error_no_memory();
    return result_read_json(*result, text, strlen(text));
}
