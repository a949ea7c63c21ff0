/* A whole result as JSON or CSV: the runs as results/ writes them, and their analysis. */
#pragma once

#include <stdio.h>

#include "analysis/comparison.h"

enum json_form {
    JSON_FULL,    /* with every value worked out, for other programs */
    JSON_DENSE,   /* the counts alone, from which all of that can be had again */
    JSON_SUMMARY, /* dense, with each run's totals in place of its threads and CPUs */
};

int result_write_json_as(FILE *stream, const struct cw_result *result, enum json_form form);
/* In the full form. */
int result_write_json(FILE *stream, const struct cw_result *result);
/* The same, with the verdicts and rulings of its comparison if it has one. */
int ruled_result_write_json(FILE *stream, const struct ruled_result *ruled);
/* With null for the summary, so that it needs memory for one section only. */
int result_write_bare_json(FILE *stream, const struct cw_result *result);

/*
 * A timeline as JSON lines: the run as known at its start, a line for each interval, and the run
 * as it ended, without its intervals.
 */
int result_stream_start(FILE *stream, const struct run *run);
int result_stream_interval(FILE *stream, const struct run *run, const struct section *interval);
int result_stream_end(FILE *stream, const struct run *run);

/* What a run holds besides its sections: the roofline and the audit. */
int result_csv_findings(FILE *stream, const struct run *run);
/* Every section of every run, and what the runs amount to together. */
int result_csv_body(FILE *stream, const struct cw_result *result);
int ruled_result_csv_body(FILE *stream, const struct ruled_result *ruled);
/* The header and the body. */
int result_write_csv(FILE *stream, const struct cw_result *result);

int comparison_write_json(FILE *stream, const struct comparison *comparison);
void comparison_write_csv(FILE *stream, const struct comparison *comparison);
