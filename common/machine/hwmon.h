/* Finds the files in which this machine's hwmon drivers tell temperatures, power and energy. */
#pragma once

#include "machine/machine.h"

#define HWMON_FOLDER "/sys/class/hwmon"

struct hwmon_channel {
    const char *driver; /* "coretemp" */
    const char *device; /* "coretemp.0", "0000:00:18.3"; "" if unknown */
    const char *label;  /* "Core 3"; "" if it has none */
    const char *path;   /* of its value */
};

/*
 * Lists the channels of one kind ("temp", "power", "energy") of some drivers, whose names are
 * separated by blanks, or with NULL of any. They are in the order of their devices. None is no
 * failure.
 */
int hwmon_list(struct arena *arena, const char *folder, const char *drivers, const char *kind,
               struct hwmon_channel **channels, size_t *count);

/* A CPU's temperature, in thousandths of a degree Celsius. */
struct thermometer {
    const char *path;
    unsigned socket;
    int core_id; /* as the kernel numbers a socket's cores; -1 for a whole package or die */
};

int hwmon_thermometers(struct arena *arena, const struct cw_machine *machine,
                       struct thermometer **thermometers, size_t *count);
