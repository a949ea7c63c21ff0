/* Searches machine code for the use of an address. */
#pragma once

#include "profile/binary.h"

/* The nearest instruction before a function that calls it or takes its address; 0 if none is near.
 */
uint64_t find_reference(struct binary *binary, uint64_t function);
