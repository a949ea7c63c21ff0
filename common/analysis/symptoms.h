/*
 * The figures of one run that advice rests on. One that is missing or partial is NaN, for which no
 * comparison holds, so no rule can advise from it.
 */
#pragma once

#include "results/evaluate.h"
#include "results/timings.h"

#define NOTICE_STARVED "starved"
#define NOTICE_PEAK_OF_ONE "peak-of-one-process"

/* Something that costs time. Its code is that of its evidence. */
struct finding {
    const char *title;
    struct notice evidence;
    const char *place; /* in the code, or NULL */
    const char *next;  /* a sentence */
    double saving;     /* seconds of the run that a remedy could save at most */
    bool is_of_place;  /* each place has a finding of its own */
    bool is_fault;     /* it is told even if little can be saved */
    int rank;          /* that has the most to gain, or -1 */
    size_t rank_count; /* that have it */
};

/* Why some things were not examined. */
enum blind_spot {
    BLIND_ACCOUNTS = 1 << 0,
    BLIND_BALANCE = 1 << 1, /* threads had to wait for a CPU, which looks like imbalance */
    BLIND_RUNTIME = 1 << 2,
    BLIND_PROFILE = 1 << 3,
    BLIND_PLACEMENT = 1 << 4,
    BLIND_MEMORY = 1 << 5,
    BLIND_ARITHMETIC = 1 << 6,
    BLIND_BRANCHES = 1 << 7,
    BLIND_TLB = 1 << 8,
    BLIND_FRONT_END = 1 << 9,
    BLIND_CLOCK = 1 << 10,
};

struct symptoms {
    struct arena *arena;
    const struct run *run;
    struct values whole; /* of the first group */
    double timings[TIMING_COUNT];
    double seconds; /* without MPI's start-up, as is `system` */
    double user, system, waited;
    double blocked;     /* at least so long no thread ran or wanted to, outside MPI */
    double width;       /* how many CPUs worked at once, and at least 1 */
    double demand;      /* how many threads ran or wanted to, on average */
    double seen_demand; /* the same without the waiting that is extrapolated */
    struct idset cpus;  /* that it could use */
    bool is_crowded;    /* its threads waited long for a CPU */

    struct finding *findings;
    size_t finding_count;
    unsigned blind_spots;
};

int symptoms_gather(struct arena *arena, const struct run *run, struct symptoms *symptoms);

/* A quantity of the whole run. */
double symptom(const struct symptoms *symptoms, const char *quantity);
/* The same in a function's section, if it is known to within half. */
double symptom_in(const struct symptoms *symptoms, const struct section *function,
                  const char *quantity);
/* A timing of a section, in seconds or as a number. */
double section_timing(const struct run *run, const struct section *section, enum timing timing);

/* The number of ranks, or else of the processes that ran side by side. */
double timings_process_count(const double timings[TIMING_COUNT]);

/* Whether it is a function of the program, and no stand-in or part of an OpenMP runtime. */
bool is_own_function(const struct section *section);
/* The function that has most of a quantity, as "solve"; or NULL. */
const char *function_with_most(const struct symptoms *symptoms, const char *quantity);

/* The user time, less the spinning and other work of OpenMP's runtime. */
double own_user_seconds(const struct symptoms *symptoms);

bool saves_enough(const struct symptoms *symptoms, double seconds);
/* Keeps a finding if it is a fault or saves enough. */
int symptoms_report(struct symptoms *symptoms, struct finding finding);

/* The rules, each in a file of its own. */
int examine_parallelism(struct symptoms *symptoms);
int examine_placement(struct symptoms *symptoms);
int examine_kernel(struct symptoms *symptoms);
int examine_cores(struct symptoms *symptoms);
bool is_memory_bound(const struct symptoms *symptoms);
