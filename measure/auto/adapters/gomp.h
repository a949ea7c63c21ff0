#pragma once

#include <stdbool.h>

/* LLVM's runtime has GCC's entry points too, and then must not report the same region again. */
bool gomp_is_forking(void);
