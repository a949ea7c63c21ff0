/* The constants keep the order in which they were released, so compare statuses only with these. */
#pragma once

#include <stdbool.h>

#include <corewise/base.h>

static inline bool status_has_number(enum cw_status status)
{
    return status == CW_STATUS_MEASURED || status == CW_STATUS_SCALED ||
           status == CW_STATUS_DECLARED || status == CW_STATUS_PARTIAL ||
           status == CW_STATUS_SAMPLED;
}

/* It exists in its scope, and has no number. */
static inline bool status_is_missing(enum cw_status status)
{
    return status && !status_has_number(status);
}

/* This machine or this user cannot count it, however the program runs. */
static inline bool status_is_refusal(enum cw_status status)
{
    return status == CW_STATUS_DENIED || status == CW_STATUS_UNSUPPORTED;
}

/* It was not counted, for a reason that a `struct gap` can give. */
static inline bool status_is_gap(enum cw_status status)
{
    return status == CW_STATUS_NOT_COUNTED || status_is_refusal(status);
}

static inline int status_rank(enum cw_status status)
{
    return status == CW_STATUS_SAMPLED ? 2 * CW_STATUS_SCALED + 1 : 2 * (int)status;
}

/* From best to worst: measured, scaled, sampled, declared, partial, then those without a number. */
static inline bool status_is_worse(enum cw_status status, enum cw_status than)
{
    if (status_is_missing(status) != status_is_missing(than))
        return status_is_missing(status);
    return status_rank(status) > status_rank(than);
}

static inline enum cw_status status_worst(enum cw_status a, enum cw_status b)
{
    return status_is_worse(a, b) ? a : b;
}

/* The inverse of cw_status_name(). */
bool status_from_name(const char *name, enum cw_status *status);
