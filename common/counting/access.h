/* Why the kernel refuses an event, and what to do about it. */
#pragma once

#include "sources/source.h"

/* What decides whether this process may count. */
struct access {
    bool has_perf;     /* the kernel is built with perf_event */
    int paranoid;      /* kernel.perf_event_paranoid */
    bool perfmon;      /* CAP_PERFMON, where the kernel heeds it: outside a user namespace */
    bool admin;        /* CAP_SYS_ADMIN, likewise */
    bool filtered;     /* a seccomp filter vets our system calls */
    bool in_slurm_job; /* where settings are the site's to change */
    bool has_core_pmu;
    bool virtual_machine;
};

/* Each is the highest perf_event_paranoid that allows it. */
enum privilege { PRIVILEGE_CPU_WIDE = 0, PRIVILEGE_KERNEL_MODE = 1, PRIVILEGE_OWN_TASKS = 2 };

struct refusal {
    int error; /* -errno */
    enum batch_kind kind;
    const char *pmu;
    enum privilege needed;
    bool other_process; /* one that we did not start */
    bool is_breakpoint;
};

struct access access_read(void);

/* The gap of a -errno that always has the same cause, or NULL. It allocates nothing. */
const struct gap *fixed_gap(int error);

struct refusal refusal_of(int error, const struct batch *batch, const struct target *target);
/* Never fails: if memory runs out, the gap says so. */
struct gap refusal_explain(struct arena *arena, const struct access *access,
                           const struct refusal *refusal);
/* The gap for what a source's `open` returned to this process. */
struct gap batch_gap(struct arena *arena, int error, const struct batch *batch,
                     const struct target *target);
