/* What --scaling and --try share: the machine to plan for, and --dry-run. */
#pragma once

#include "experiments/runner.h"

/*
 * This machine or that of --input. A saved one serves for --dry-run, and stands for the hosts of a
 * job, which need not be like the one where the command is typed.
 */
struct cw_machine *preview_machine(struct invocation *invocation, unsigned flags);

/* A line for a shell that runs the variant's program with pin, and counts nothing. */
const char *pin_command_of(const struct variant *variant);

/* Lists the variants on stdout, and gives the exit status. */
int preview_variants(struct invocation *invocation, const struct cw_machine *machine,
                     const struct experiment *experiment);
