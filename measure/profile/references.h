/* Searches machine code for the use of an address. */
#pragma once

#include "profile/binary.h"

/* An instruction near a function that calls it or takes its address; 0 if there is none. */
uint64_t find_reference(struct binary *binary, uint64_t function);
