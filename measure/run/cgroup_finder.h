/* Finds the cgroups that some patterns name, and tells when that may have changed. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "support/arena.h"

struct found_cgroup {
    const char *path; /* in its hierarchy, as /proc/PID/cgroup has it */
    ino_t inode;      /* tells it from an earlier one of the same path */
};

struct found_cgroups {
    struct found_cgroup *items; /* each once, a parent before its children */
    size_t count;
};

struct cgroup_finder {
    const char *mount; /* of the hierarchy that perf_event goes by */
    const char **patterns;
    size_t pattern_count;
    int changes;  /* inotify, readable after a change; -1 if there is none */
    int *watches; /* of the folders that the last search went through */
    size_t watch_count;
    bool is_unsure; /* `changes` may stay silent, so search again now and then */
};

/*
 * A pattern is a path below the mount point, with or without that in front. One without wildcards
 * must exist, unless the caller `waits` for it. Close the finder even after a failure.
 */
int cgroup_finder_open(struct cgroup_finder *finder, struct arena *arena,
                       const char *const *patterns, size_t count, bool waits);
/* Harmless on a zeroed finder. */
void cgroup_finder_close(struct cgroup_finder *finder);

/* Whether `changes` had anything to tell. */
bool cgroup_finder_has_news(struct cgroup_finder *finder);
int cgroup_finder_search(struct cgroup_finder *finder, struct arena *arena,
                         struct found_cgroups *found);

/* Whether the path is that folder or below it. */
bool path_lies_in(const char *path, const char *folder);
/* The digits of the id if the cgroup is a Slurm job's or lies in one; else NULL. */
const char *cgroup_job_digits(const char *path, size_t *length);
