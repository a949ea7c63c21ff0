/* A target takes any bytes. It may refuse them with a message, and aborts if a promise is broken.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "events/plan.h"
#include "results/result.h"
#include "support/error.h"

struct input {
    char *text; /* a copy to cut up, with a zero after it */
    size_t size;
    struct arena *arena; /* lasts for this input */
};

#define PROMISE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("%s:%d: broken: %s (%s)\n", __FILE__, __LINE__, #condition, cw_last_error());   \
            fflush(stdout);                                                                        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Whether a call succeeded. If not, it must have said why. */
bool accepted(int result);

enum sample { SAMPLE_SERVER, SAMPLE_HYBRID, SAMPLE_ARM, SAMPLE_GPUS, SAMPLE_HOLES, SAMPLE_COUNT };
const struct cw_machine *sample_machine(enum sample sample);

/* In every format. */
void draw_result(const struct cw_result *result);

void fuzz_expression(struct input input);
void fuzz_formula(struct input input);
void fuzz_hosts(struct input input);
void fuzz_rule(struct input input);
void fuzz_events(struct input input);
void fuzz_group(struct input input);
void fuzz_cpu(struct input input);
void fuzz_sysfs(struct input input);
void fuzz_table(struct input input);
void fuzz_result(struct input input);
void fuzz_ledger(struct input input);
void fuzz_samples(struct input input);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
