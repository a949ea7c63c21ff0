/* likwid-perfctr -t: headings on stdout, and a line on stderr for each interval. */
#pragma once

#include "notes.h"
#include "run/engine.h"

struct likwid_timeline {
    struct observer observer;
    const char *prefix;
    char separator;
    struct footnotes notes; /* of all its samples */
};

void timeline_join(struct likwid_timeline *timeline, struct run_request *request);
