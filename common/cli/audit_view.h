/* Draws a placement audit as text tables. */
#pragma once

#include <stdio.h>

#include "launch/audit.h"

/* The threads, the pages and the warnings as text. */
void audit_print(FILE *stream, const struct audit *audit);
