/*
 * Gives every run of a program the same input, when an experiment runs it several times: the files
 * that it inherits for reading, its stdin, and pipes that its command names as /dev/fd/N, which is
 * what a shell makes of <(...). A terminal or another device is left alone.
 */
#pragma once

#include "results/result.h"

struct inputs;

/* Call it before the first run. Ends the tool on an error. */
struct inputs *inputs_find(struct arena *arena, char *const *command);

/* Before a run. After a failure, no further run may start. */
int inputs_start(struct inputs *inputs);
/* After it. `run`, which may be NULL, gets a warning if it had an easier time than an earlier one.
 */
int inputs_stop(struct inputs *inputs, struct cw_result *result, struct run *run);
