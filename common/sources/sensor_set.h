/*
 * Sensors as a source. A set's sensors are all looked at together: at each reading, and in between
 * as often as levels and counters that wrap need it. Each look adds the step since the last one to
 * words that only grow, so readings of sensors subtract like any others.
 *
 * A step is lost if the sensor did not answer at one of its ends, if it was reset, or if the step
 * was too long to tell what happened in it. Its time is then wanted but not running, and the engine
 * scales the count as it does for multiplexing.
 */
#pragma once

#include "events/sensor.h"
#include "sources/source.h"

/* Zeroed is empty. */
struct sensor_set {
    struct open_sensor *first;
    uint64_t due_ns; /* of the next look between readings, on the monotonic clock; 0 for never */
};

/* Its readings are as of the last look at the target's `sensors`. */
extern const struct source sensor_source;

void sensor_set_look(struct sensor_set *set);
/* Looks, if that is due, at those sensors that cannot wait for the next reading. */
void sensor_set_refresh(struct sensor_set *set);

/* What a file's or NVML's sensor tells now. Gives 0 or -errno, without a message. */
int sensor_read(const struct sensor *sensor, uint64_t *value);
