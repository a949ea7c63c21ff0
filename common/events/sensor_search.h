/* Finds the sensors of a machine. It reads no more than the event at hand needs. */
#pragma once

#include "events/catalog_contents.h"
#include "events/sensor.h"

/* Also sets the event's scale, note and kind; or its gap, if there are none. */
int sensors_find(struct catalog *catalog, struct arena *arena, enum sensor_id id,
                 struct event *event, struct sensor_list *found);

/* The same for each CPU, and on every machine. */
struct sensor sensor_of_cpu_time(enum sensor_id id);
#define CPU_TIME_NOTE "all that runs on the CPU, from the kernel's ticks of up to 10 ms"
