/* Turns terms such as "event=0xc7,umask=0x10" into the config words of one PMU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

struct pmu;

enum { CONFIG_WORDS = 4 };

/* Where a term's value goes. Its low bits fill the mask from the bottom up. */
struct bit_field {
    unsigned word;
    uint64_t mask;
};

struct code {
    uint64_t config[CONFIG_WORDS];
    double scale;     /* from sysfs, or 0 */
    const char *unit; /* from sysfs, or NULL */
    bool unknown;     /* a sysfs name on a PMU that is only assumed */
};

/* Parses sysfs' form, such as "config:0-7,32-35". */
int bit_field_parse(const char *text, struct bit_field *field);
uint64_t bit_field_get(struct bit_field field, const uint64_t *config);

/* Adds to a code; a later term replaces an earlier one. -ENOENT if the PMU lacks a term or name. */
int terms_encode(struct pmu *pmu, struct arena *arena, const char *terms, struct code *code);

/* Whether the text is perf's rNNNN, and its value. "read" is always a name, and never 0xead. */
bool raw_code_parse(const char *text, uint64_t *config);
/* Hexadecimal digits, with or without 0x. */
bool hex_parse(const char *text, uint64_t *value);
