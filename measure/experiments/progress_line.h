/*
 * Shows how far an experiment is, and the time left, if stderr is a terminal. The program writes to
 * the same terminal, so the text stands at the right edge and the cursor stays where it was.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct variant_pace {
    size_t done, left; /* starts */
    double seconds;    /* that those done took together */
};

struct progress_line {
    struct variant_pace *paces;
    size_t variant_count;
    uint64_t began_ns, started_ns; /* the experiment, and the latest start */
    bool is_shown;
};

struct progress_line progress_line_new(size_t variant_count, size_t rounds);
/* Around each start. A variant that drops out has no more starts left. */
void progress_line_start(struct progress_line *line, bool is_warmup);
void progress_line_stop(struct progress_line *line, size_t variant, bool drops_out);
