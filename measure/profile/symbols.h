/* The function that an address of a binary lies in. */
#pragma once

#include "profile/binary.h"

/*
 * Where that function starts, or 0 if nothing tells. Generated code may be described only later, so
 * there each address stands for itself.
 */
uint64_t function_start(struct binary *binary, uint64_t address);

/*
 * The name of the function with that start, as its source has it. One without a symbol is called
 * "[app+0x1a40]", and unknown code "[unknown in app]". It lasts as long as the binary.
 */
const char *function_name(struct binary *binary, uint64_t start);
bool function_has_name(struct binary *binary, uint64_t start);
/* Go's unwinding tables do not say that a stack ends there. */
bool function_starts_goroutines(struct binary *binary, uint64_t start);
