#include "support/status.h"

#include <string.h>

#include "support/macros.h"

static const char *const names[] = {
    [CW_STATUS_NONE] = "",
    [CW_STATUS_MEASURED] = "measured",
    [CW_STATUS_SCALED] = "scaled",
    [CW_STATUS_DECLARED] = "declared",
    [CW_STATUS_UNDEFINED] = "undefined",
    [CW_STATUS_NOT_COUNTED] = "not-counted",
    [CW_STATUS_DENIED] = "denied",
    [CW_STATUS_UNSUPPORTED] = "unsupported",
    [CW_STATUS_PARTIAL] = "partial",
    [CW_STATUS_SAMPLED] = "sampled",
};

const char *cw_status_name(enum cw_status status)
{
    return (size_t)status < LENGTH(names) ? names[status] : "";
}

bool status_from_name(const char *name, enum cw_status *status)
{
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *status = (enum cw_status)i;
            return true;
        }
    }
    return false;
}
