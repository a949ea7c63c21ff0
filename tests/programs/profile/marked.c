/* Spends MS in setup_work() and shared_work() in one region, and in shared_work() in a nested one.
 */
#include <corewise/marker.h>

#include "burn.h"

OWN_FUNCTION static void setup_work(uint64_t ms)
{
    BURN_MS(ms);
}

OWN_FUNCTION static void shared_work(uint64_t ms)
{
    BURN_MS(ms);
}

OWN_FUNCTION static void unmarked_work(uint64_t ms)
{
    BURN_MS(ms);
}

int main(int argc, char **argv)
{
    uint64_t ms = number_argument(argc, argv, 1, 0);
    for (uint64_t i = 0; i < ms; i += 2) {
        cw_region_start("outer");
        setup_work(2);
        cw_region_start("inner");
        shared_work(2);
        cw_region_stop("inner");
        shared_work(2);
        cw_region_stop("outer");
        unmarked_work(2);
    }
    return 0;
}
