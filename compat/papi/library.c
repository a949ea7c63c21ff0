/* The library's life, its errors and timers. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "borrowed.h"

enum { PARTLY_DISABLED = 28 }; /* from PAPI 7.2 on */

static const char *const meanings[] = {
    [-PAPI_OK] = "No error",
    [-PAPI_EINVAL] = "An argument is not valid",
    [-PAPI_ENOMEM] = "Out of memory",
    [-PAPI_ESYS] = "A system call failed",
    [-PAPI_ECMP] = "The component cannot do that",
    [-PAPI_ECLOST] = "The events did not have the counters all the time",
    [-PAPI_EBUG] = "Internal error",
    [-PAPI_ENOEVNT] = "No such event on this machine",
    [-PAPI_ECNFLCT] = "The event does not fit with the others in the set",
    [-PAPI_ENOTRUN] = "The event set is not running",
    [-PAPI_EISRUN] = "An event set is running",
    [-PAPI_ENOEVST] = "No such event set",
    [-PAPI_ENOTPRESET] = "The event is not a preset",
    [-PAPI_ENOCNTR] = "This machine has no counters",
    [-PAPI_EMISC] = "Unspecified error",
    [-PAPI_EPERM] = "Not permitted",
    [-PAPI_ENOINIT] = "PAPI_library_init has not been called",
    [-PAPI_ENOCMP] = "No such component, or the event set has none yet",
    [-PAPI_ENOSUPP] = "Not supported",
    [-PAPI_ENOIMPL] = "Not implemented",
    [-PAPI_EBUF] = "The buffer is too small",
    [-PAPI_EINVAL_DOM] = "The domain does not allow that",
    [-PAPI_EATTR] = "An event's attribute is wrong or missing",
    [-PAPI_ECOUNT] = "Too many events or attributes",
    [-PAPI_ECOMBO] = "These features cannot be combined",
    [-PAPI_ECMP_DISABLED] = "The component is switched off",
    [-PAPI_EDELAY_INIT] = "The component starts later",
    [-PAPI_EMULPASS] = "The event takes several passes",
    [PARTLY_DISABLED] = "A part of the component is switched off",
};

#if defined(__x86_64__)
static const bool TICKS_ARE_CYCLES = true;
#else
static const bool TICKS_ARE_CYCLES = false; /* Arm's generic timer is far slower */
#endif

const struct layer_calls *engine;

static _Atomic bool is_initialised;
static _Atomic pid_t initialised_in;

static _Thread_local int last_code;
static _Thread_local char last_detail[PAPI_HUGE_STR_LEN];

/* Some calls may come before PAPI_library_init(). */
__attribute__((constructor)) static void find_engine(void)
{
    cw_counters_list(LAYER_CALLS_KIND, NULL, &engine);
}

void set_text(char *array, size_t size, const char *text)
{
    size_t length = text ? strnlen(text, size - 1) : 0;
    memcpy(array, text ? text : "", length);
    array[length] = '\0';
}

int fail(int code)
{
    *last_detail = '\0';
    return last_code = code;
}

int fail_because(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_detail, sizeof last_detail, format, arguments);
    va_end(arguments);
    return last_code = code;
}

int fail_with(int negative_errno)
{
    SET_TEXT(last_detail, engine->last_error());
    switch (-negative_errno) {
    case ENOENT:
    case ENOTSUP:
    case EINVAL:
        return last_code = PAPI_ENOEVNT;
    case ENOSPC:
    case EEXIST:
        return last_code = PAPI_ECNFLCT;
    case EACCES:
    case EPERM:
        return last_code = PAPI_EPERM;
    case ENOMEM:
        return last_code = PAPI_ENOMEM;
    case EDOM:
    case ESRCH:
        return last_code = PAPI_EINVAL;
    default:
        return last_code = PAPI_ESYS;
    }
}

const char *failure_text(void)
{
    return *last_detail ? last_detail : meanings[-last_code];
}

char *PAPI_strerror(int code)
{
    int last = papi_release >= PAPI_VERSION_NUMBER(7, 2, 0, 0) ? -PARTLY_DISABLED
               : papi_release >= PAPI_VERSION                  ? PAPI_EMULPASS
                                                               : PAPI_ECMP_DISABLED;
    return code <= 0 && code >= last ? (char *)meanings[-code] : NULL;
}

void PAPI_perror(const char *prefix)
{
    bool prefixed = prefix && *prefix;
    fprintf(stderr, "%s%s%s\n", prefixed ? prefix : "", prefixed ? ": " : "", failure_text());
}

int need_library(void)
{
    return is_initialised ? PAPI_OK : fail(PAPI_ENOINIT);
}

/* The soname has chosen the layouts, so any release's version will do. */
int PAPI_library_init(int version)
{
    if (PAPI_VERSION_MAJOR(version) < 3)
        return fail(PAPI_EINVAL);
    /* Another library's constructor may call this before ours has run. */
    if (!engine)
        find_engine();
    if (!engine)
        return fail_because(PAPI_ECMP, "libpapi has met the libcorewise of another install");
    /* A forked child starts afresh. */
    if (is_initialised && initialised_in != getpid())
        PAPI_shutdown();
    /* Finding the clock may take a while, which must not fall into what the program times. */
    if (!TICKS_ARE_CYCLES)
        cpu_max_mhz();
    initialised_in = getpid();
    is_initialised = true;
    TRY(thread_enrol());
    borrowed_prepare();
    return version;
}

int PAPI_is_initialized(void)
{
    return !is_initialised            ? PAPI_NOT_INITED
           : threads_are_identified() ? PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED
                                      : PAPI_LOW_LEVEL_INITED;
}

void PAPI_shutdown(void)
{
    is_initialised = false;
    rates_forget();
    event_sets_forget();
    threads_forget();
}

static long long cycles_in(long long ns)
{
    long long mhz = cpu_max_mhz();
    return ns / 1000 * mhz + ns % 1000 * mhz / 1000;
}

long long PAPI_get_real_cyc(void)
{
    return TICKS_ARE_CYCLES ? (long long)cw_clock_read(CW_CLOCK_TICKS)
                            : cycles_in(PAPI_get_real_nsec());
}

long long PAPI_get_real_nsec(void)
{
    return (long long)cw_clock_read(CW_CLOCK_WALL);
}

long long PAPI_get_real_usec(void)
{
    return PAPI_get_real_nsec() / 1000;
}

long long PAPI_get_virt_nsec(void)
{
    return (long long)cw_clock_read(CW_CLOCK_THREAD_CPU);
}

long long PAPI_get_virt_usec(void)
{
    return PAPI_get_virt_nsec() / 1000;
}

long long PAPI_get_virt_cyc(void)
{
    return cycles_in(PAPI_get_virt_nsec());
}
