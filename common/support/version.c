/* The version that the build was configured with. */
#include <corewise/base.h>

#include "config.h"

const char *cw_version(void)
{
    return COREWISE_VERSION;
}
