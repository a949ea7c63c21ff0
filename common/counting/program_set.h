/* What event sets and monitors share: a counter set of one group, which the program controls. */
#pragma once

#include <corewise/counters.h>

#include "counting/counter_set.h"

#define COUNT_FLAGS (CW_COUNT_KERNEL | CW_COUNT_MULTIPLEX | CW_COUNT_STRICT)

/* Zeroed is empty. */
struct program_set {
    /* The caller may set these before it plans. */
    struct catalog *catalog; /* to plan with, in place of a new one */
    bool without_user;

    struct arena arena;
    struct layout layout;
    struct counter_set set;
    unsigned sockets, nodes;
    unsigned forks; /* that lay behind this process at the opening */
    struct instant opened, calibrated;
};

/* Prepares the plan. The set's CPUs, if it has any, choose the shared units. */
int program_set_plan(struct program_set *own, const struct cw_machine *machine, const char *events,
                     unsigned flags, bool cpu_wide);
/* Fails with the reason if any event or quantity cannot be counted. */
int program_set_refuse_gaps(struct program_set *own);
void program_set_close(struct program_set *own);

/* True in a forked child, whose descriptors are the parent's counters. */
bool program_set_is_inherited(const struct program_set *own);

/* -EALREADY if it is in that state. */
int program_set_switch(struct program_set *own, bool on);
double program_set_nominal_hz(struct program_set *own);

/* A result of one run with one section that has no rows yet. */
int program_set_new_result(struct program_set *own, struct cw_result **result);
