/* The events that have one name on every machine: perf's, the kernel's accounts, and sensors. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the kernel's accounting keeps for every task, with or without perf_event. */
enum account {
    ACCOUNT_USER_NS,
    ACCOUNT_SYSTEM_NS,
    ACCOUNT_MINOR_FAULTS,
    ACCOUNT_MAJOR_FAULTS,
    ACCOUNT_PEAK_BYTES,
    ACCOUNT_VOLUNTARY_SWITCHES,
    ACCOUNT_FORCED_SWITCHES,
    ACCOUNT_READ_BYTES,
    ACCOUNT_WRITTEN_BYTES,
    ACCOUNT_WAITING_NS,
    ACCOUNT_COUNT,
};

/* A type that no PMU has. Its config is the accounts to add up, one ACCOUNT_BIT() for each. */
#define ACCOUNTING_TYPE UINT32_MAX
#define ACCOUNT_BIT(name) (UINT64_C(1) << ACCOUNT_##name)

struct generic_event {
    const char *name, *other_name; /* the second may be NULL */
    uint32_t type;
    uint64_t config;
    const char *about, *unit;
};

/* The kernel counts it by itself, on any machine. */
bool generic_event_needs_no_pmu(const struct generic_event *event);

/* Ended by one without a name. */
extern const struct generic_event generic_events[];

/* In any letter case, and with any of perf's words for a cache event; NULL if there is none. */
const struct generic_event *generic_event_named(const char *name);
