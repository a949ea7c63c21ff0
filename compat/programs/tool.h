/* What all the programs do alike. Each function ends the program on an error. */
#pragma once

#include <stdlib.h>

#include <corewise/base.h>

#include "cli/message.h"
#include "cli/options.h"
#include "events/catalog.h"
#include "placement/placement.h"
#include "support/output.h"

#define DASHES "--------------------------------------------------------------------------------\n"

/* An option that fills the member whose offset the including file's FIELD() gives. */
#define OPTION(name_, letter_, kind_, member, argument_, help_)                                    \
    {                                                                                              \
        .name = (name_), .letter = (letter_), .kind = OPTION_##kind_, .offset = FIELD(member),     \
        .argument = (argument_), .help = (help_)                                                   \
    }

/* Parses LIKWID's way, and gives the plain words. With `runs_program`, no arguments mean -h. */
char **tool_parse(const char *name, const char *usage, const struct option_spec *specs,
                  void *values, bool runs_program, int argc, char **argv);
/* The value of -V, which may be NULL. */
void tool_set_verbosity(const char *level);

/* This machine. The first call loads it, with these machine_flags beyond what expressions need. */
const struct cw_machine *tool_machine(unsigned flags);

struct cpu_list tool_choose_cpus(const struct cw_machine *machine, const char *expression,
                                 bool silent);
const char *joined_cpus(const struct cpu_list *cpus, const char *separator);

/*
 * Sets the variables that a pinned program expects, and cuts the list to a smaller
 * OMP_NUM_THREADS. `memory` is 'i' to interleave, 'm' to bind, or 0; `skip` may be NULL.
 */
struct placement tool_place(const struct cw_machine *machine, struct cpu_list cpus,
                            const char *skip, char memory, bool sweep);
_Noreturn void tool_become(const struct placement *placement, char *const *argv);

struct cpu_facts {
    const char *name, *type;
    const char *short_name; /* or NULL */
};

struct cpu_facts tool_cpu_facts(const struct cw_machine *machine, struct catalog *catalog);
/* The nominal clock as "2.45 GHz", or "-" where the CPU does not tell it. 0 Hz measures it. */
const char *clock_phrase(double hz, int decimals);

/* A message of the core in LIKWID's terms. */
const char *translated(const char *message);

/* Where -o and -O send the report. */
struct output tool_output(const char *file, bool csv);
/* If the file cannot take the report, it goes to stderr, and the result is false. */
bool tool_deliver(const struct output *output, output_writer *writer, const void *context);
