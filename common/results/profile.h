/*
 * What a profile has besides its functions, which are sections: where its timers' samples fell, by
 * source line and by call stack. It holds names only, so reading it needs no binary.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

/* The event that a profile's time is stored under, in each group. */
#define PROFILE_CLOCK "task-clock"

/* Views that need much room for each function show only so many. */
enum { FEW_FUNCTIONS = 8 };

struct profile_line {
    const char *function;
    const char *inlined; /* the function that the line is written in, if that is another */
    const char *file;
    unsigned number;
    const char *text; /* or NULL */
    uint64_t samples;
};

/* A function as reached through one chain of callers. */
struct profile_frame {
    size_t caller; /* an earlier frame, or NO_INDEX */
    const char *name;
    uint64_t samples; /* in the function itself */
    bool is_stand_in; /* for code without a name of its own, such as the kernel's */
};

struct profile {
    double period;    /* the seconds of CPU time that a sample stands for */
    uint64_t samples; /* all of the CPU time in that unit, also what gave no samples */
    struct profile_line *lines;
    size_t line_count;
    struct profile_frame *frames;
    size_t frame_count;
};

/* Half of the 95% confidence interval of a number of samples, out of `all`. */
double samples_margin(double samples, double all);

/* The margin of the largest of several estimates, which chance has likely put above its truth. */
double margin_of_largest(double margin, size_t count);

/* NULL when memory runs out. */
json_t *profile_to_json(const struct profile *profile);
int profile_from_json(struct arena *arena, json_t *json, struct profile **profile);
