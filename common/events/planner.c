/* Makes a plan: builds each group that was asked for, then divides its events into batches. */
#include <stdlib.h>

#include "events/batches.h"
#include "events/plan.h"
#include "support/error.h"
#include "support/text.h"

enum { MOST_GROUPS = 256 };

static int build_group(struct group_builder *builder, const char *text)
{
    return text_starts_with(text, METRIC_PREFIX)
               ? build_metric_group(builder, text + strlen(METRIC_PREFIX))
               : build_typed_group(builder, text);
}

static int fill_plan(struct plan *plan, const struct encoder *encoder,
                     const struct plan_request *request)
{
    static const char *const summary[] = {"SUMMARY"};
    bool asked = request->group_count || request->quantity_count;
    const char *const *typed = asked ? request->groups : summary;
    size_t typed_count = asked ? request->group_count : 1;
    if (typed_count > MOST_GROUPS)
        return error_set(E2BIG, "at most %d groups can be measured at once", MOST_GROUPS);
    plan->group_count = typed_count + (request->quantity_count > 0);
    if (!(plan->groups = ARENA_NEW(&plan->arena, struct group, plan->group_count)))
        return error_no_memory();

    struct idset chosen = {0};
    if (request->cpus)
        TRY(idset_add_list(encoder->arena, &chosen, request->cpus));
    const struct idset *cpus = idset_count(&chosen) ? &chosen : &encoder->catalog->machine->allowed;

    struct expander expander = {.encoder = *encoder};
    for (size_t i = 0; i < plan->group_count; i++) {
        struct group_builder builder = {&expander, &plan->arena, .group = &plan->groups[i],
                                        .keep_unknown = request->keep_unknown};
        TRY(i < typed_count
                ? build_group(&builder, typed[i])
                : build_quantity_group(&builder, request->quantities, request->quantity_count));
        TRY(batches_add(plan, &builder, cpus, request));
    }
    plan->assumed = encoder->catalog->pmus.assumed;
    return 0;
}

int plan_make(struct catalog *catalog, const struct plan_request *request, struct plan **plan)
{
    if (!(*plan = calloc(1, sizeof **plan)))
        return error_no_memory();
    struct arena scratch = {0};
    int result = fill_plan(*plan, &(struct encoder){catalog, &scratch}, request);
    arena_release(&scratch);
    if (result < 0) {
        plan_free(*plan);
        *plan = NULL;
    }
    return result;
}
