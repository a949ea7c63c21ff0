/* The builders of measure's documents, beyond those of a single run in common/document. */
#pragma once

#include "analysis/comparison.h"
#include "analysis/ranks.h"
#include "document/document.h"

/* Document builders for a `const struct ruled_result *` and a `const struct comparison *`. */
void describe_result(struct document *document, const void *ruled_result);
void describe_comparison(struct document *document, const void *subject);

/* Their parts. */
void describe_advice(struct document *document, const struct cw_result *result);
void describe_job_facts(struct document *document, const struct job *job);
void describe_job(struct document *document, const struct job *job);
void describe_repeats(struct document *document, const struct cw_result *result);
void describe_scaling(struct document *document, const struct cw_result *result);
/* The ranking of --try. Gives the runs of the best placement. */
const struct cw_result *describe_trial(struct document *document, const struct cw_result *result);
/* Nothing for a run without ceilings. `which` ends the title. */
void describe_roofline(struct document *document, const struct run *run, const char *which);
/* The same for the first few ranks of a job, or steps of a sweep. */
void describe_rooflines(struct document *document, const struct cw_result *result);
/* The lines and call stacks of all runs together; nothing if they have none. */
void describe_profile(struct document *document, const struct cw_result *result);
/* The facts of the last run, or of the last of several jobs. */
void describe_start(struct document *document, const struct cw_result *result, bool with_command);
/* "-1.2..+15%", or NULL if it is not known. */
const char *interval_words(struct document *document, const struct shift *shift);
void describe_irregularities(struct document *document, const struct notices *notices);
void describe_rulings(struct document *document, const struct rulings *rulings);
