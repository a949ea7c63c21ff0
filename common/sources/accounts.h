/* The kernel's accounts of some tasks, and the ways in which it hands them out. */
#pragma once

#include <sys/resource.h>

#include "events/generic.h"

#define CPU_TIME_ACCOUNTS (ACCOUNT_BIT(USER_NS) | ACCOUNT_BIT(SYSTEM_NS))
#define FAULT_ACCOUNTS (ACCOUNT_BIT(MINOR_FAULTS) | ACCOUNT_BIT(MAJOR_FAULTS))
#define SWITCH_ACCOUNTS (ACCOUNT_BIT(VOLUNTARY_SWITCHES) | ACCOUNT_BIT(FORCED_SWITCHES))
#define IO_ACCOUNTS (ACCOUNT_BIT(READ_BYTES) | ACCOUNT_BIT(WRITTEN_BYTES))

struct accounts {
    uint64_t values[ACCOUNT_COUNT];
};

/* The sum of those whose ACCOUNT_BIT() is set. */
uint64_t accounts_sum(const struct accounts *accounts, uint64_t chosen);

/* Sets all but the bytes read and written and the waiting time. */
void accounts_from_usage(struct accounts *accounts, const struct rusage *usage);
/* Sets the bytes read and written from an open /proc/.../io. */
bool accounts_from_io(struct accounts *accounts, int descriptor);
/* Sets the waiting time from a thread's schedstat, which also tells how long it has run. */
bool accounts_from_schedstat(struct accounts *accounts, const char *path, uint64_t *ran_ns);
/* Sets the switches and the peak memory from a thread's status. */
bool accounts_from_status(struct accounts *accounts, const char *path);
