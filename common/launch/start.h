/* The last steps before a program runs, in the process that becomes it. */
#pragma once

#include "placement/placement.h"

struct start {
    char *const *argv;
    char **environment;
    const char *static_path; /* of a program whose threads must be placed from outside, or NULL */
};

/* Prepares the environment, and finds out whether the program has to be followed from outside. */
int start_plan(struct arena *arena, const struct placement *placement, char *const *argv,
               const char *const *variables, const char *const *preload, struct start *start);

/* Returns only if it fails, with -errno. */
int start_exec(const struct start *start);

/*
 * Applies the placement and becomes the program, with no process left waiting for it. Returns only
 * if it fails, with the status to end with: 125, 126 or 127.
 */
int start_in_place(struct arena *arena, const struct placement *placement, char *const *argv);

/* Leaves the message for an exec that failed, and gives 126 or 127 as env(1) does. */
int start_explain(const char *program, int code);
