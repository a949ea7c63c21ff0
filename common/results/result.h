/*
 * The one type that every mode yields and every view reads. It holds counts and formulas, never
 * metric values: results/sheet.h works those out. All its text is safe to print.
 *
 *   result -> runs (ranks, repeats) -> sections (whole run, regions, intervals) -> rows -> counts
 */
#pragma once

#include <stdbool.h>

#include "events/group.h"
#include "machine/machine.h"
#include "placement/placement.h"
#include "results/count.h"
#include "results/notice.h"
#include "results/origin.h"
#include "results/profile.h"

enum scope_kind {
    SCOPE_CPU,    /* "cpu12" */
    SCOPE_THREAD, /* "thread3" */
    SCOPE_UNIT,   /* shared units, by the domain that they serve: "S1" */
    SCOPE_BOX,    /* one PMU of a unit, "S1/uncore_imc_0": detail, which no total includes */
    SCOPE_CGROUP, /* "job42" for one of Slurm's, else its path */
    SCOPE_WHOLE,  /* counts known for the whole only: they show in the total and nowhere else */
};

struct row {
    enum scope_kind kind;
    const char *scope;
    int cpu; /* a CPU row's; a thread's last; else -1 */
    double seconds;
    double time_error;    /* of seconds that rest on samples, as a count's; else 0 */
    uint64_t calls;       /* of a region */
    struct count *counts; /* one for each event of the section's group */
    const char *cgroup;   /* a cgroup's path in its hierarchy, or NULL */
    const char *job;      /* the id of the Slurm job that the cgroup belongs to, or NULL */
    bool is_detail;       /* no total includes it, as another row has the same work */
};

/* What a profile has found a region to be. The regions that a program marks are not sampled. */
enum sampled_kind { NOT_SAMPLED, SAMPLED_FUNCTION, SAMPLED_LIBRARY, SAMPLED_KINDS };

/* One group's counts over one stretch of a run. Its total is the sum of its rows. */
struct section {
    size_t group;
    const char *region;  /* NULL for the whole run and for intervals */
    const char *parent;  /* the region that it was first entered in, or NULL */
    bool exceeds_parent; /* it counts threads that its parent does not */
    bool is_interval;
    double end_time;  /* of an interval, in seconds from the start */
    double seconds;   /* the time that the total's rates are over */
    const char *note; /* a caveat for all its values, or NULL */
    enum origin origin;
    enum sampled_kind sampled;
    const char *library; /* of a function; NULL for a stand-in such as "function:[kernel]" */
    double time_error;   /* as a row's */
    struct row *rows;
    size_t row_count;
    double wall_clock; /* the end of an interval in seconds since 1970; 0 if unknown */
};

struct named_cpus {
    const char *name;
    const char *cpus; /* as ranges */
};

/* As much of the machine as a report needs to describe and draw it. */
struct machine_summary {
    const char *architecture, *brand, *family;
    unsigned sockets, nodes;
    struct named_cpus *domains; /* their online CPUs */
    size_t domain_count;
    const char **cores; /* each core's CPUs as ranges, in compact order */
    size_t core_count;
};

enum ceiling_kind {
    CEILING_DP,
    CEILING_SP,
    CEILING_L1,
    CEILING_L2,
    CEILING_L3,
    CEILING_DRAM,
    CEILING_OTHER
};

/* A limit of the chosen CPUs for the roofline. */
struct ceiling {
    enum ceiling_kind kind;
    const char *name;
    bool is_bandwidth;
    double rate;        /* FLOP/s or bytes/s */
    const char *kernel; /* that reached it */
    unsigned cpu_count; /* that reached it */
};

struct run {
    const char *host;
    int rank;            /* -1 outside a parallel job */
    unsigned rank_count; /* 0 if unknown */
    const char *launch;  /* the same for all ranks of one job; or NULL */
    unsigned step;       /* of a scaling sweep, which is its number of CPUs or ranks; else 0 */
    unsigned repeat;     /* from 0 */
    unsigned variant;    /* of an experiment, from 1; else 0 */
    const char *variant_label;
    bool is_compared; /* its variant is a side of --versus */
    /* Of a placement that --try tried: the line for a shell that uses it, and its idea or NULL. */
    const char *pin_command, *purpose;
    const char *started; /* UTC, ISO 8601 */
    struct machine_summary machine;

    const char **command; /* NULL-terminated; NULL without a program */
    int exit_status, signal;
    bool is_advised; /* it has all that advice needs, and its report starts with that */
    bool is_cut;     /* the stored timeline lacks its end */

    const char *expression; /* of the CPUs, as typed, or NULL */
    struct cpu_list cpus;
    bool pinned;
    /* As ranges: the CPUs of a program that we did not pin, if our starter had bound us; or NULL.
     */
    const char *inherited;
    const char *memory; /* the policy in words, such as "bound to M1", or NULL */

    const char *counted; /* in words, such as "the program's process tree, user mode" */
    double seconds;
    double waiting_share; /* of its time, in which other work had its CPUs; 0 if unknown */
    double nominal_hz;    /* 0 if unknown */

    struct group *groups;
    size_t group_count;
    struct section *sections;
    size_t section_count;
    /* A rank of a large job has this in place of its sections; see results/packed.h. */
    const struct packed_run *packed;
    struct notice *notices;
    size_t notice_count;
    struct ceiling *ceilings;
    size_t ceiling_count;
    struct audit *audit;     /* or NULL */
    struct profile *profile; /* or NULL */
};

struct cw_result {
    struct arena arena;
    struct run **runs;
    size_t run_count;
    bool is_job; /* even if only one rank is left of it */
};

/* "solve" of "function:solve". */
const char *name_without_prefix(const char *region);

/* What the step of a sweep's run counts: "CPU" or "rank". */
const char *run_step_noun(const struct run *run);

struct cw_result *result_new(void);
void result_free(struct cw_result *result);

/*
 * Builders. They copy what they are given, and give NULL or -ENOMEM when memory runs out. Adding a
 * section or a row may move its siblings.
 */
struct run *result_add_run(struct cw_result *result);
/* Moves all runs of another result here, and leaves that one empty. */
int result_take_runs(struct cw_result *result, struct cw_result *other);
/* Fills in the host, rank, start time, machine and command (which may be NULL). */
int run_describe(struct cw_result *result, struct run *run, const struct cw_machine *machine,
                 const char *cpu_family, char *const *command);
/* Returns the copy's index. A name that the run has already gets a number: "Custom-2". */
int run_add_group(struct cw_result *result, struct run *run, const struct group *group);
/* Adds the groups and sections of another run of the same result. */
int run_take_groups(struct cw_result *result, struct run *run, const struct run *other);
/* Adds an event to a group that may have rows already, and returns its index. */
int run_add_event(struct cw_result *result, struct run *run, size_t group,
                  const struct event *event);
int run_add_notice(struct cw_result *result, struct run *run, const struct notice *notice);
struct section *run_add_section(struct cw_result *result, struct run *run, size_t group,
                                const char *region);
/* Makes an event's total partial, and leaves the other rows as they are. The gap must last. */
int section_add_shortfall(struct cw_result *result, const struct run *run, struct section *section,
                          size_t event, const struct gap *gap);
/* Its counts do not exist until they are set. `scope` is ignored for SCOPE_WHOLE. */
struct row *section_add_row(struct cw_result *result, const struct run *run,
                            struct section *section, enum scope_kind kind, const char *scope);
