/* A library for hot.c to load late. */
#include "burn.h"

void plugin_work(uint64_t ms);

OWN_FUNCTION void plugin_work(uint64_t ms)
{
    BURN_MS(ms);
}
