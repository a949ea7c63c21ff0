/*
 * Translates a vendor's metric from perf's expression language into one of our formulas. Other
 * metrics within it are written out, and a choice that this machine settles is made at once, so
 * that the events of the other branch are never counted.
 */
#pragma once

#include "events/encoding.h"

/* Besides events as -g takes them, the formula may name perf's constants, with their #. */
#define SOURCE_COUNT "#source_count of " /* and then an event */

/* Zeroed but for the encoder at first. It keeps the metrics that it has translated. */
struct metric_translator {
    const struct encoder *encoder;
    struct translation *known; /* by the table's metrics */
    unsigned depth;
    size_t written;    /* bytes of all phrases so far */
    bool error_placed; /* the message names the innermost metric */
};

/* The metric is one of the catalog's parsed table. */
int metric_translate(struct metric_translator *translator, const struct table_metric *metric,
                     const char **formula);
