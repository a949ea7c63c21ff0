/* The places in a program's code that start a parallel region or a task. */
#pragma once

#include "base.h"
#include "lookup.h"

enum { MOST_RUNTIME_FUNCTIONS = 32 };

/* A program or library that has sites. */
struct code_file {
    struct code_file *next;
    struct loaded_file loaded;
    bool is_unloaded;
    /* Of its runtime, once `has_functions` is set. Python's packages often bring one each. */
    wrapped *functions[MOST_RUNTIME_FUNCTIONS];
    bool has_functions;
    char path[];
};

struct code_site {
    struct code_site *next;
    const void *address;
    struct automatic_region region;
    struct code_file *file;
    void *task_stand_in;
    char name[];
};

/* The same for an address each time, and never freed. Without memory for it, the program ends. */
struct code_site *site_at(const void *address);
