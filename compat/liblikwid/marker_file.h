/*
 * LIKWID's file of marker results:
 *
 *     THREADS REGIONS GROUPS
 *     REGION:TAG-GROUP                                  for each region
 *     REGION GROUP CPU CALLS SECONDS EVENTS VALUE...    for each region and thread that ran it
 */
#pragma once

#include "thread_counts.h"

/* One tag in one group. */
struct marked_region {
    char *tag;
    int group;
    struct thread_counts *threads;
    size_t thread_count;
};

struct marker_file {
    struct arena arena;
    size_t thread_count, group_count;
    struct marked_region *regions;
    size_t region_count;
};

/* Fills a zeroed struct, whose arena the caller releases after a failure too. */
int marker_file_read(struct marker_file *file, const char *path);
/* From a result of the markers. Threads are in the order of their CPUs in perfmon's list. */
int marker_file_write(const struct cw_result *result, const char *path);
