/* What marker_rounds.c (Init, Close) shares with the calls that come in between. */
#pragma once

#include <stdbool.h>

/* From Init to Close. The calls that mark regions read it without the lock. */
extern _Atomic bool markers_are_on __attribute__((visibility("hidden")));

/* Of marker_calls.c, for the end of a round. Needs the lock. */
void forget_unit_claims(void);
