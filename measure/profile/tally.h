/*
 * Folds the kernel's records into sums as they arrive. The sums grow with the code that has run,
 * and not with the time for which it ran. Nothing is given a name until the end.
 */
#pragma once

#include "profile/samplers.h"
#include "profile/threads.h"
#include "profile/unwind.h"

/* These stand-ins are the first places and the first sites. */
enum { IN_KERNEL, IN_UNKNOWN_CODE, UNKNOWN_CALLERS, STAND_INS };

/* A function, by its binary and start. */
struct site {
    struct table_key key;
    struct binary *binary;
};

/* An instruction, by its binary and address. */
struct code_place {
    struct table_key key;
    size_t site;
    uint64_t samples; /* of time */
    struct unwind_rule rule;
};

/* A place as reached through a chain of calls, by the caller's index and the place's. */
struct sampled_call {
    struct table_key key;
    uint64_t samples;
};

struct sample_sum {
    uint64_t samples[SAMPLERS_PER_CHANNEL];
    double periods, squares; /* of a hardware event's samples */
};

/* The samples of one channel in one function, thread and marked region. */
struct site_sum {
    struct table_key key;
    uint32_t site, row, region, channel;
    struct sample_sum sum;
};

struct tally {
    struct samplers *samplers;
    const struct ledger_map *ledger; /* or NULL */
    struct sampled_threads threads;
    struct key_table sites, places, calls, sums;
    uint64_t time_samples;
    uint64_t system_ns;  /* that a running process had spent in the kernel before */
    uint64_t lost;       /* records */
    uint64_t cut_stacks; /* samples whose outermost callers are not known */
    uint64_t forgotten;  /* samples whose marked region is not known */
};

void tally_start(struct tally *tally, struct samplers *samplers, const struct ledger_map *ledger);
/* Takes in what the rings hold. */
void tally_drain(struct tally *tally);
void tally_release(struct tally *tally);

/* NULL for a stand-in. */
static inline struct binary *site_binary(const struct tally *tally, size_t site)
{
    return ((const struct site *)key_table_at(&tally->sites, site))->binary;
}

/* The name of a site's function; it lasts as long as the tally. */
const char *site_name(const struct tally *tally, size_t site);
/* False if that name is a stand-in, such as "[kernel]" or "[app+0x1a40]". */
bool site_has_name(const struct tally *tally, size_t site);
