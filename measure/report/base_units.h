/* Monitoring systems want seconds and bytes, where a report has milliseconds and MBytes. */
#pragma once

#include <stdbool.h>

struct base_unit {
    const char *name; /* such as "bytes"; empty for a plain number */
    bool is_rate;     /* per second */
    double factor;    /* that turns a value into it */
};

/* Takes an event's or a metric's unit, or NULL. Leaves a plain number if it is unknown. */
bool base_unit_of(const char *unit, struct base_unit *base);
