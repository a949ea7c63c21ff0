/* Fits a plan's sensors to this machine and this job, as probe.h does for perf's events. */
#pragma once

#include "events/plan.h"

/*
 * Drops the GPUs that the job cannot use, and gives a gap to each sensor that cannot be read. If
 * `elsewhere` is not NULL, another rank reads all units but the GPUs, and that is their gap.
 */
int plan_probe_sensors(struct plan *plan, struct catalog *catalog, bool cpu_wide,
                       const struct gap *elsewhere);

/* After plan_probe(): reads energy from powercap or hwmon where only the PMU is denied. */
int plan_replace_denied_energy(struct plan *plan, struct catalog *catalog);
