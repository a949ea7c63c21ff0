/* JSON, the stored form of a result. docs/formats.md describes it; analysis/export.h writes it. */
#pragma once

#include "results/result.h"

enum { RESULT_FORMAT_VERSION = 1, RESULT_MOST_BYTES = 1 << 30 };

/* Adds the runs of a stored result or timeline. On failure it adds none. */
int result_read_json(struct cw_result *result, const char *bytes, size_t size);
int result_read_file(struct cw_result *result, const char *path);
