/*
 * Preloaded beside a made-up sysfs of many CPUs: opens the events of each of them on one of the
 * real ones, which REAL_CPUS counts.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved
long syscall(long number, ...)
{
    long words[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    const char *real_cpus = getenv("REAL_CPUS");
    if (number == SYS_perf_event_open && real_cpus && (int)words[2] >= 0)
        words[2] = (int)words[2] % strtol(real_cpus, NULL, 10);
    return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, words[0], words[1], words[2],
                                                              words[3], words[4], words[5]);
}
