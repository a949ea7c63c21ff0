/*
 * The part of libpfm4's binary interface that we use, so that a build needs none of its files.
 * The library goes by each struct's `size`, and has kept these layouts throughout version 4.
 * tests/unit/events/test_pfm_abi.c compares them with its header.
 */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LIBPFM_SUCCESS = 0,
    LIBPFM_ERR_NOTSUPP = -1,
    LIBPFM_ERR_NOTFOUND = -4,
    LIBPFM_ERR_UMASK = -6,
};
enum { LIBPFM_OS_NONE, LIBPFM_OS_PERF_EVENT };
enum { LIBPFM_PMU_TYPE_CORE = 1, LIBPFM_PMU_TYPE_UNCORE, LIBPFM_PMU_TYPE_OS_GENERIC };
enum {
    LIBPFM_PLM3 = 8, /* user mode */
    LIBPFM_ATTR_UMASK = 1,
    LIBPFM_PMU_LIMIT = 2048, /* well above the number of PMUs that any release knows */
};

struct libpfm_pmu {
    const char *name, *unused_text;
    size_t size;
    int unused_id, type, unused_count, first_event, unused_limits[3];
    unsigned is_present : 1;
};

struct libpfm_event {
    const char *name, *desc, *unused_text;
    size_t size;
    uint64_t unused_code;
    int pmu, unused_ids[2], nattrs, unused_flags[2];
};

/* A unit mask or a modifier of an event. */
struct libpfm_attribute {
    const char *name, *desc, *unused_text;
    size_t size;
    uint64_t unused_code;
    int type, unused_flags[5];
};

/* The library fills in *attr, *fstr with the event's full name, and idx with its number. */
struct libpfm_request {
    struct perf_event_attr *attr;
    char **fstr;
    size_t size;
    int idx, unused[3];
};
