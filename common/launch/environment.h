/* The environment that makes a program place its threads. */
#pragma once

#include "placement/placement.h"

struct environment_request {
    const struct placement *placement;
    char *const *argv;
    const char *const *extra;   /* further NAME=value, NULL-terminated; may be NULL */
    const char *const *preload; /* names of more of our libraries, NULL-terminated; or NULL */
    bool is_foreign;            /* the program cannot load our libraries */
};

/* Our own environment, with what the request adds to it. */
int environment_build(struct arena *arena, const struct environment_request *request,
                      char ***environment);

/* The name of a variable by which the user places OpenMP threads and that is overruled, or NULL. */
const char *environment_overruled(const struct placement *placement);
