/* What release.c adapts to each release. Steps and layouts here are those of PAPI 7.0. */
#pragma once

#include "layer.h"

/* `info` must be zeroed. */
int event_describe(int code, PAPI_event_info_t *info);
int event_step(int *code, int step, int component);
