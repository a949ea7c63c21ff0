/* The places in a program's code that start a parallel region or a task. */
#pragma once

#include "base.h"
#include "lookup.h"

enum { MOST_RUNTIME_FUNCTIONS = 32 };

struct code_site {
    struct code_site *next;
    const void *address;
    struct automatic_region region;
    /* Of its runtime. Python's packages often bring one each. */
    wrapped *functions[MOST_RUNTIME_FUNCTIONS];
    void *task_stand_in;
    char name[];
};

/* The same for an address each time, and never freed. Without memory for it, the program ends. */
struct code_site *site_at(const void *address);
