/* Tells whether some events fit on one PMU's hardware counters at the same time. */
#pragma once

#include "events/encoding.h"

/* Where Intel's PMUs keep an event's config1. A core has two for off-core responses, else one. */
enum extra_register { EXTRA_NONE, EXTRA_OFFCORE, EXTRA_LATENCY, EXTRA_FRONTEND, EXTRA_FILTER };

/* What one event needs from its PMU. */
struct requirement {
    uint64_t counters; /* a mask of those that would do; 0 if it needs none */
    bool pair;         /* it takes two counters */
    enum extra_register extra;
    uint64_t extra_value; /* events that want the same value share the register */
    const char *leader;   /* the event that must lead its batch, or NULL */
};

enum { MOST_IN_BATCH = 32 };

struct requirement requirement_of(const struct catalog *catalog, const struct pmu_event *pmu_event);

/* `pmu_event` is any of the events. The watchdog's counter is left free. */
bool requirements_fit(const struct catalog *catalog, const struct pmu_event *pmu_event,
                      const struct requirement *requirements, size_t count);
