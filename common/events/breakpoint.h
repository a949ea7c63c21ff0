/* Counts the accesses to one address with a debug register: mem:ADDRESS[/LENGTH][:rwx]. */
#pragma once

#include "events/encoding.h"

/* Takes what follows "mem:". The config words are the kind of access, address and length. */
int encode_breakpoint(const struct encoder *encoder, const char *text, struct encoding *encoding);
