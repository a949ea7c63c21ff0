/* The options for the ranks of a parallel job, which pin and measure share. */
#pragma once

#include "cli/options.h"
#include "machine/machine.h"
#include "support/job.h"

/* With --escaped, a word of the program's that starts with this loses it. */
#define ESCAPE_MARK '%'

struct rank_options {
    /* For each rank. */
    unsigned threads;
    const char *per_domain, *per_rank;
    bool no_share, escaped;
    struct texts variables;

    /* For the front end, which starts the launcher. */
    const char *mpi, *hostfile;
    unsigned count;
    struct texts launcher_options;
    bool dry_run;
};

extern const struct option_spec rank_option_specs[];

/* Whether the tool is to start a launcher rather than the program. */
bool ranks_want_launcher(const struct rank_options *options);
/* Whether this process takes a share of its host's CPUs; `pool` is the CPU expression, or NULL. */
bool ranks_want_shares(const struct rank_options *options, const char *pool);
/* The machine_flags that the shares need. */
unsigned ranks_machine_needs(const struct rank_options *options);

/* Ends the tool on a mistake that every rank would find. */
void ranks_check(const struct rank_options *options);

/* In a rank: sets the variables that were asked for, and restores the program's arguments. */
void rank_prepare(const struct rank_options *options, char **words);

/*
 * For a process that was given CPUs. If it is a rank, keeps the MPI library from moving it again
 * inside MPI_Init, and warns where other ranks may have been given the same CPUs.
 */
void rank_guard_placement(const struct rank_options *options);

/* How many ranks --per-domain or --per-rank places on this machine. */
unsigned ranks_capacity(const struct rank_options *options, const char *pool,
                        const struct cw_machine *machine);
/* How many ranks have an expression in E1_E2_... */
unsigned ranks_named(const char *expressions);
/*
 * The number of ranks on this host or, where the launcher does not tell it, of those up to this
 * one. Ends the tool if this rank's place among them is unknown.
 */
unsigned rank_count_to_divide(struct rank rank);

/* The lists of `count` ranks on this machine. Ends the tool if there are not so many. */
struct cpu_list *ranks_divide(struct arena *arena, const struct rank_options *options,
                              const char *pool, const struct cw_machine *machine, unsigned count);
/* This rank's list, and in `all` the CPUs of all ranks on its host. */
struct cpu_list rank_share(struct arena *arena, const struct rank_options *options,
                           const char *pool, const struct cw_machine *machine,
                           struct cpu_list *all);
