/* From a linker's symbol to the name in the source. */
#pragma once

#include "support/arena.h"

/*
 * "ns::solve<double>" for a C++ symbol, without parameters; "module::solve" for Fortran. The parts
 * and copies that a compiler makes of a function, such as its OpenMP regions, get its own name.
 */
const char *source_name(struct arena *arena, const char *symbol);
