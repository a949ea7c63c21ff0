/* Reports as one HTML file that needs no network and runs no script. */
#pragma once

#include <stdio.h>

#include "analysis/comparison.h"

int html_write(FILE *stream, const struct cw_result *result);
int html_write_comparison(FILE *stream, const struct comparison *comparison);
