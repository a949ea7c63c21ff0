/*
 * The headers of this folder add what we use and glibc 2.28 or the headers of Linux 4.18 lack.
 * Only a build on such an old system sees them, and each wraps the system's header of its name.
 */
#pragma once
#pragma GCC system_header

#include_next <unistd.h>

#include <sys/syscall.h>

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#define tgkill(process, thread, number) ((int)syscall(SYS_tgkill, process, thread, number))
#endif

/* The same on both architectures; older kernels answer ENOSYS. */
#ifndef __NR_pidfd_open
#define __NR_pidfd_open 434
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open __NR_pidfd_open
#endif

#if !__GLIBC_PREREQ(2, 34)
#ifndef __NR_close_range
#define __NR_close_range 436
#endif

static inline void closefrom(int first)
{
    if (syscall(__NR_close_range, first, ~0U, 0) < 0)
        for (long descriptor = sysconf(_SC_OPEN_MAX); descriptor-- > first;)
            close((int)descriptor);
}
#endif
