/* Amdahl's law: on n CPUs, a program takes serial + parallel / n. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct timed_step {
    unsigned count; /* of CPUs or ranks */
    double seconds; /* above 0 */
};

struct amdahl_fit {
    size_t step_count;       /* that it rests on; 0 if there is no fit */
    unsigned last_step;      /* the largest of them */
    double serial, parallel; /* in seconds; neither is negative */
    double deviation;        /* of the step that it misses most, as a share of that step's time */
};

/* Least squares on relative errors, so that the long first steps do not drown the others. */
struct amdahl_fit amdahl_fit(const struct timed_step *steps, size_t count);

double amdahl_seconds(const struct amdahl_fit *fit, unsigned count);
/* Whether the law describes the steps. If not, the figures below mean nothing. */
bool amdahl_holds(const struct amdahl_fit *fit);
/* Of the time on one CPU, from 0 to 1. */
double amdahl_serial_share(const struct amdahl_fit *fit);
/* The speed-up over one CPU that is never reached; NaN if the serial part is too small to tell. */
double amdahl_limit(const struct amdahl_fit *fit);
