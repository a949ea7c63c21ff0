/* Builds a group from what a user typed after -g, and keeps the encoding of each of its events. */
#pragma once

#include "events/expansion.h"
#include "events/group_file.h"

struct group_builder {
    struct expander *expander; /* its arena holds the encodings */
    struct arena *arena;       /* holds the group */
    struct group *group;
    struct encoding *encodings; /* by the group's events */
    size_t encoding_count;
    bool keep_unknown; /* as in plan_request */
};

/* Each fills an empty group. */
int build_typed_group(struct group_builder *builder, const char *text);
int build_group_from_file(struct group_builder *builder, const struct group_file *file);
int build_metric_group(struct group_builder *builder, const char *names);
int build_quantity_group(struct group_builder *builder, const char *const *names, size_t count);

/* Gives the index of the event of that name, which is added if the group lacks it. */
int builder_add_event(struct group_builder *builder, const struct encoding *encoding);
/* Likewise for a quantity, with its events. */
int builder_add_quantity(struct group_builder *builder, const char *name,
                         const struct expansion *expansion);
