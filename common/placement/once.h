/* A flag that all processes of a run share, so that a warning is printed by only one of them. */
#pragma once

#include <stdbool.h>

/* The variable starts as ONCE_UNSET; the first process overwrites that with the segment's id. */
#define VARIABLE_ONCE "COREWISE_PIN_ONCE"
#define ONCE_UNSET "xxxxxxxx"

/* Call as the process starts. Without it, or if it fails, the process has a flag of its own. */
void once_join(void);
/* Sets the flag, and tells whether the caller was the first to. */
bool once_claim(void);
bool once_is_claimed(void);
