/* Whether a result stands for all the work that was asked for, so that it may be judged. */
#pragma once

#include "results/result.h"

/* The codes of the notices which say that it does not. */
#define NOTICE_INTERRUPTED "interrupted"
#define NOTICE_RUN_LEFT_OUT "run-left-out"
#define NOTICE_GROUPS_LEFT_OUT "groups-left-out"
/* This one stands for the runs of a trial's placement. The other placements are whole. */
#define NOTICE_PLACEMENT_FAILED "placement-failed"

bool run_has_notice(const struct run *run, const char *code);

/* Whether a notice stands for runs that are missing, and so says nothing of the run that has it. */
bool notice_is_of_other_runs(const struct notice *notice);

/* It failed, was killed or interrupted, or its timeline lacks the end. */
bool run_broke_off(const struct run *run);

/*
 * Sets `failure` to a clause such as "the program ended with status 3", or to NULL if every run and
 * rank is there and ended well.
 */
int result_failure(struct arena *arena, const struct cw_result *result, const char **failure);
