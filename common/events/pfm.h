/* The names that libpfm4 knows. It is loaded only when one is asked for. */
#pragma once

#include "events/encoding.h"

bool pfm_is_installed(void);

/* Gives 1 if libpfm4 knows the name, and 0 if it does not or is not installed. */
int encode_pfm_name(const struct encoder *encoder, const char *name, struct encoding *encoding);

typedef int pfm_visitor(void *context, const char *pmu, const char *name, const char *about);

/* Calls back for each event and unit mask of the catalog's CPU, until a call fails. */
int pfm_for_each(const struct catalog *catalog, pfm_visitor *visit, void *context);
