#include "timer.h"

#include <math.h>
#include <pthread.h>

#include "likwid.h"
#include "sources/sensors.h"
#include "support/clock.h"

/* The ticks' rate is taken over the time since loading, so that there is seldom a wait. */
static struct instant loaded, calibrated;

__attribute__((constructor)) static void note_loading(void)
{
    loaded = clock_instant();
}

static void calibrate(void)
{
    enum { LEAST_NS = 5000000, NAP_NS = 1000000 };
    while ((calibrated = clock_instant()).ns - loaded.ns < LEAST_NS)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

void timer_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, calibrate);
}

/* The rate holds for good, so there is nothing to undo. */
void timer_finalize(void)
{
}

double timer_nominal_hz(void)
{
    timer_init();
    return clock_nominal_hz(loaded, calibrated);
}

uint64_t timer_getCycleClock(void)
{
    timer_init();
    return (uint64_t)llround((double)(calibrated.ticks - loaded.ticks) /
                             clock_seconds_between(loaded, calibrated));
}

uint64_t timer_getCpuClock(void)
{
    uint64_t hertz = timer_nominal_hz() ? timer_getCycleClock() : 0;
    if (!hertz)
        sensor_cpu_clock(0, CPU_CLOCK_HIGHEST, &hertz);
    return hertz;
}

uint64_t timer_getCpuClockCurrent(int cpu)
{
    return 1000 * freq_getCpuClockCurrent(cpu);
}

/* Nothing is taken off a timer's ticks for the cost of reading them. */
uint64_t timer_getBaseline(void)
{
    return 0;
}

int timer_sleep(unsigned long microseconds)
{
    struct timespec span = {(time_t)(microseconds / 1000000),
                            (long)(microseconds % 1000000) * 1000};
    return nanosleep(&span, NULL) < 0 ? errno : 0;
}

void timer_reset(TimerData *timer)
{
    *timer = (TimerData){0};
}

void timer_start(TimerData *timer)
{
    timer->start.int64 = clock_ticks();
}

void timer_stop(TimerData *timer)
{
    timer->stop.int64 = clock_ticks();
}

uint64_t timer_printCycles(const TimerData *timer)
{
    return timer->stop.int64 > timer->start.int64 ? timer->stop.int64 - timer->start.int64 : 0;
}

double timer_print(const TimerData *timer)
{
    return (double)timer_printCycles(timer) / (double)timer_getCycleClock();
}
