/* Builds the srun or mpirun command that starts this tool once for each rank. */
#pragma once

#include "cli/rank_options.h"

struct launcher_job {
    const struct rank_options *options;
    const char *pool;          /* the CPU expression, or NULL */
    struct texts rank_command; /* what the launcher is to start */
    unsigned per_host;         /* fill one host after another with this many ranks, unless 0 */
    unsigned per_bare_host;    /* the ranks of a host that the file gives no number, unless 0 */
};

/*
 * This tool again, with its options less the front end's and those in `without`, then `extra`
 * (which may be NULL) and the program.
 */
struct texts rank_command(const struct rank_options *options, const char *without,
                          const char *extra, char *const *program);

/* Whether the job's size follows from ranks_capacity(), which is then to be `per_bare_host`. */
bool launcher_needs_capacity(const struct rank_options *options);

/* What the host file, or else Slurm's allocation, tells of a job's hosts. */
struct job_hosts {
    unsigned count; /* 0 if only the launcher can read the file */
    unsigned slots; /* of the host that has the fewest; 0 if none has a number */
};

struct job_hosts launcher_hosts(const struct rank_options *options);

/*
 * The launcher's command, NULL-terminated. Shows it with -V; with --dry-run prints it, and the
 * caller must then start nothing. Ends the tool if there is no launcher.
 */
char **launcher_command(const struct launcher_job *job);
