/*
 * The cgroups of a run. Each has a counter set of its own, with a part on each CPU, which is opened
 * when the cgroup appears and closed after the interval in which it was removed.
 */
#pragma once

#include "run/cgroup_finder.h"
#include "run/request.h"

struct counted_cgroup {
    struct counted_cgroup *next;
    struct counter_set set;    /* its arena has the texts too */
    uint64_t *marked, *latest; /* as a run's */
    struct cgroup_target target;
    const char *path, *job;
    ino_t inode;
    uint64_t from_ns, until_ns; /* by the time for which the run has counted */
    double missed_seconds;      /* of CPU time, between its making and our counters' start */
    bool is_detail, is_gone;
};

/* Zeroed has none. */
struct run_cgroups {
    struct cgroup_finder finder;
    const struct progress *progress; /* whose set is the pattern for ours */
    struct counted_cgroup *first;
    /* The totals of those that are closed, with a section for each group. */
    struct cw_result store;
    struct section *closed;
};

#define FOR_EACH_CGROUP(name, cgroups)                                                             \
    for (struct counted_cgroup * (name) = (cgroups)->first; name; (name) = (name)->next)

/* Close them even after a failure. Each `on_ns` is the time for which the run has counted. */
int cgroups_open(struct run_cgroups *cgroups, const struct progress *progress);
void cgroups_close(struct run_cgroups *cgroups);

/* Opens those that are new, and stops those that were removed. */
int cgroups_update(struct run_cgroups *cgroups, uint64_t on_ns);
/* Closes those that were removed. Their last reading must have been shown. */
int cgroups_drop_removed(struct run_cgroups *cgroups);
/* Adds a row for each to an interval, which began at `since_ns`, or to a group's total. */
int cgroups_add_rows(struct run_cgroups *cgroups, struct cw_result *store, struct section *section,
                     uint64_t since_ns, uint64_t on_ns);
