/* Tries each kind of counting, and looks at the settings that bear on it. */
#pragma once

#include "counting/access.h"

enum verdict { VERDICT_YES, VERDICT_LIMITED, VERDICT_NO };

struct diagnosis {
    const char *id;    /* for scripts */
    const char *title; /* for people */
    enum verdict verdict;
    const char *cause, *remedy; /* or NULL */
};

struct examination {
    const struct cw_machine *machine;
    struct catalog *catalog;
    struct access access;
    struct diagnosis *findings;
    size_t finding_count;
};

/* Fills in the access and the findings. Running out of memory ends the tool. */
void examine(struct examination *examination);
