/* CPU expressions such as S1:0-3. */
#pragma once

#include "machine/machine.h"

/* In bytes and in CPUs. Naming each of 16384 CPUs once stays below both. */
enum { EXPRESSION_LENGTH_LIMIT = 100000, EXPRESSION_RESULT_LIMIT = 65536 };

/* The machine_flags that a machine needs to resolve this expression. */
unsigned expression_needs(const char *expression);
/* False if the expression takes no CPU from that domain by the domain's name. */
bool expression_may_name(const char *expression, char letter, unsigned number);
/* True if it names no domain, so that machine_load_bare() serves. */
bool expression_is_plain(const char *expression);

/* A failure's message names the cause and what would be valid, and marks the place below. */
int expression_resolve(const struct cw_machine *machine, struct arena *arena,
                       const char *expression, struct cpu_list *list);
