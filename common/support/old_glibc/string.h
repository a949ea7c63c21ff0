/* Adds to <string.h> what glibc lacks before 2.32. */
#pragma once
#pragma GCC system_header

#include_next <string.h>

#if !__GLIBC_PREREQ(2, 32)
#define strerrordesc_np(code) strerror(code)
#endif
