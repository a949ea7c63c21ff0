/* Prometheus' text format, as node_exporter's textfile collector reads it. */
#pragma once

#include "report/board.h"

int prometheus_write(FILE *stream, const struct board *boards, size_t count);
/* Writes the totals of each run and region. */
int result_write_prometheus(FILE *stream, const struct cw_result *result);
