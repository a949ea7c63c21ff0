/* Divides the encoded events of a group into the batches of a plan. */
#pragma once

#include "events/builder.h"
#include "events/plan.h"

/* May add the leader of a batch to the group, and gives shared events their note. */
int batches_add(struct plan *plan, struct group_builder *builder, const struct idset *cpus,
                const struct plan_request *request);
