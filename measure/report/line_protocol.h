/* InfluxDB's line protocol, with the tags and the one field that ClusterCockpit asks for. */
#pragma once

#include "report/board.h"

/* Writes what the board's latest section changed. */
void line_protocol_write(FILE *stream, const struct board *board);
/* Writes each run's regions, and its intervals or else its totals. */
int result_write_line_protocol(FILE *stream, const struct cw_result *result);
