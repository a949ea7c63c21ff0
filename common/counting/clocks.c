#include <corewise/counters.h>

#include "support/clock.h"

uint64_t cw_clock_read(enum cw_clock clock)
{
    switch (clock) {
    case CW_CLOCK_WALL:
        return clock_now_ns();
    case CW_CLOCK_THREAD_CPU:
        return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    case CW_CLOCK_PROCESS_CPU:
        return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    case CW_CLOCK_TICKS:
        return clock_ticks();
    }
    return 0;
}
