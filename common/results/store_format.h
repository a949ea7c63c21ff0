/* What the JSON writer and reader share with each other and with views that embed results. */
#pragma once

#include "results/sheet.h"
#include "support/json.h"

#define RESULT_FORMAT_NAME "corewise-result"

/* The members of a run that the ranks of a job mostly have alike. */
enum common_member { COMMON_GROUPS, COMMON_MACHINE, COMMON_COMMAND, COMMON_MEMBERS };
extern const char *const common_member_names[COMMON_MEMBERS];
/* The dense form has this for one that is as in the run before. */
#define SAME_AS_BEFORE "same"

extern const char *const scope_kind_names[SCOPE_WHOLE + 1];
extern const char *const sampled_kind_names[SAMPLED_KINDS];
extern const char *const origin_names[ORIGIN_COUNT];
/* A stored result tells the kind of a ceiling by these, and reports show them. */
extern const char *const ceiling_names[CEILING_OTHER];

/* {"status": ..., "value": ...}, with null for a missing number. NULL when memory runs out. */
json_t *value_to_json(const struct value *value);
/* Null for one that does not exist. */
static inline json_t *value_or_null(const struct value *value)
{
    return value->status ? value_to_json(value) : json_null();
}
json_t *figures_to_json(const struct notice *notice);
/* {"events": {...}, "metrics": {...}} for one statistic of a sheet. */
json_t *statistic_to_json(const struct sheet *sheet, enum statistic statistic);

json_t *section_to_json(const struct run *run, const struct section *section);
/* Without the values that a reader can work out, and with the counts as a list. */
json_t *section_to_dense_json(const struct run *run, const struct section *section);
/* All but its sections, of which there may be too many to hold. `before` is for the dense form. */
json_t *run_head_to_json(const struct run *run, const struct run *before);
