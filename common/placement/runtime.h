/* Tells threading runtimes by the file names of their libraries. */
#pragma once

enum runtime {
    RUNTIME_UNKNOWN,
    RUNTIME_OPENMP,   /* binds its threads itself, by their numbers */
    RUNTIME_POOL,     /* sizes its pool of workers by the affinity mask */
    RUNTIME_HELPER,   /* its threads mostly sleep */
    RUNTIME_OBSERVER, /* reads masks in order to report or restore them */
};

enum runtime runtime_of_library(const char *path);

/* The name of the managed runtime that the library belongs to, such as "Java", or NULL. */
const char *runtime_managed_by(const char *path);
