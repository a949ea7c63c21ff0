/* The ranks of a parallel job, with their sections lined up by name. */
#pragma once

#include "results/packed.h"

/* A topic's first always has `section`; for others, use the two below. */
struct rank_section {
    const struct run *run;
    const struct section *section; /* NULL if it is packed */
    uint32_t host;                 /* in the job's hosts */
    uint32_t offset;               /* of a packed one */
};

/* All of its section but the rows. */
struct section rank_section_head(const struct rank_section *rank_section);
/* Its section with the rows that merging needs. It holds until the room is used again. */
int rank_section_rows(struct arena *arena, const struct rank_section *rank_section,
                      struct section_room *room, const struct section **section);

/* What the ranks have under one name: a group's whole run, a region, or its n-th interval. */
struct topic {
    const char *group, *region;
    const char *parent;  /* the region that holds all of its counts, or NULL */
    size_t group_number; /* tells apart groups of one name */
    bool is_interval;
    double end_time, seconds; /* the latest and the longest of the ranks' */
    double time_error;        /* of the longest */
    enum sampled_kind sampled;
    struct rank_section *rank_sections; /* by rank */
    size_t rank_section_count;
};

struct job {
    const struct run **runs; /* by rank */
    size_t run_count;
    const char **hosts;
    size_t host_count;
    struct topic *topics; /* in order of first appearance */
    size_t topic_count, group_count;
    unsigned rank_count; /* that there should be */
    /* Ranks as ranges, or NULL: those without a whole result, and those that ended badly. */
    const char *missing, *failed;
};

/* For a loop over a topic that has come to this one: has those ahead fetched into the cache. */
void topic_prefetch(const struct topic *topic, const struct rank_section *rank_section);

/* It has no rank sections yet. */
struct topic topic_of_section(const struct run *run, const struct section *section,
                              size_t group_number);

/* Whether the result holds the ranks of one job, and not those of several starts. */
bool result_is_job(const struct cw_result *result);

/* Also takes a single run outside any job, as a job of one. Refuses runs of different jobs. */
int job_gather(struct arena *arena, struct run *const *runs, size_t count, struct job *job);
/* The same without the topics, which take most of the time and memory. */
int job_gather_ranks(struct arena *arena, struct run *const *runs, size_t count, struct job *job);
