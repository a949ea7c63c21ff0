/*
 * One part of a counter set: some of a plan's batches, open on one thread, CPU or shared unit.
 *
 * Whatever a source's quirks, a part's reading says for each batch how long it should have counted
 * and how long it did. What goes wrong at run time stays here, and spoils the readings.
 */
#pragma once

#include "counting/stretch.h"
#include "results/result.h"

#define ALL_GROUPS NO_INDEX

struct open_batch {
    struct source_handle handle;
    const struct source *source;   /* NULL for a kind of core that the part's CPU is not of */
    const struct laid_batch *laid; /* NULL for a clock, which tells how long the target ran */
    size_t group;
    enum batch_kind kind;
    int error; /* the -errno that ended it, or 0 */
    bool follows_clock;
    uint64_t missed_ns; /* of its clock's time, in which it did not count */
    /* If its source cannot pause: its reading while it is off, and what to subtract while on. */
    uint64_t *held;
    bool is_on;
    uint64_t last_running_ns, stale_ns; /* of top-down counters */
};

struct set_part {
    /* The caller sets these before part_open(). */
    const struct span *span;
    struct target target;
    unsigned kinds;
    bool is_timed, takes_turns;
    bool for_regions; /* leave out what the layout keeps from markers */
    enum scope_kind kind;
    const char *scope; /* neighbours of the same scope share a row */
    size_t word;       /* where its reading starts in its set's */

    struct open_batch *batches; /* each clock stands before the batches that follow it */
    size_t batch_count;
    bool is_timed_by_software;             /* a software batch's time stands in for the clock's */
    const struct gap *gap;                 /* what holds for all its counts, or NULL */
    const struct gap *loss;                /* see part_loss() */
    uint64_t checked_ns, checked_clock_ns; /* when its CPU was last seen online */
    bool is_yielding;                      /* its scarce batches stay off */
    /* If it follows its CPU, see hotplug.h: what earlier openings counted, and its last reading. */
    uint64_t *carried, *last_good;
    bool is_offline, was_online, was_interrupted;
};

/* Fails only if memory runs out. All batches start paused. */
int part_open(struct arena *arena, const struct layout *layout, struct set_part *part);
/* Gives a part of no kind the leaders of a unit that another process has opened. */
int part_adopt(struct arena *arena, struct set_part *part, int (*receive)(int from), int from);
void part_close(struct set_part *part);
/* Opens its perf events afresh, paused, in the memory that they had. */
int part_reopen(struct arena *arena, struct set_part *part);
/* For a part that follows its CPU: after an opening, notes whether that is offline. */
void part_note_cpu(struct set_part *part);
/* Adds what is carried to the part's time and words. */
void part_carry(struct set_part *part, uint64_t *words);
bool part_lost_cpu(const struct set_part *part);
/* Whether a whole CPU's clock still moves. If the part is paused, it runs for a moment. */
bool part_clock_moves(struct set_part *part, bool is_paused);

/* The first -errno that ended a batch, or 0. */
int part_error(const struct set_part *part);
/* The reason for it, or NULL. Without an arena, only one that fixed_gap() knows. */
const struct gap *part_loss(struct arena *arena, struct set_part *part);
void part_fail(struct set_part *part, int error);

/* Switches those of one group, or ALL_GROUPS, that are of these kinds. */
void part_switch(struct set_part *part, size_t group, unsigned kinds, bool on);
/* Hands the counters to another group. The part's own clock and the accounts go on. */
void part_pass_turn(struct set_part *part, size_t from, size_t to);
/* Stops its scarce batches and keeps them off, or lets them start again. */
void part_yield(struct set_part *part, bool yields);

enum reader {
    READER_OWNER, /* the thread that opened it */
    READER_OTHER, /* any other, which cannot read a thread's accounts and leaves their words */
};

/*
 * Reads the batches of `span`, which is the part's or one group's, into that span's words. Returns
 * how long the target has run, if the part is timed.
 */
uint64_t part_read(struct set_part *part, const struct span *span, enum reader reader,
                   uint64_t *words);
