/* glibc has this header since 2.32. "There may be other threads" is always a safe answer. */
#pragma once
#pragma GCC system_header

#include <features.h>

#if __GLIBC_PREREQ(2, 32)
#include_next <sys/single_threaded.h>
#else
#define __libc_single_threaded 0
#endif
