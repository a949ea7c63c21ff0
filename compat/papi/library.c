/* The library's life, its errors, threads and timers. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "layer.h"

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
};

static _Atomic int level;
static _Atomic pid_t initialised_in;
static unsigned long (*_Atomic identify_thread)(void);

static _Thread_local int last_code;
static _Thread_local char last_detail[PAPI_HUGE_STR_LEN];

int fail(int code)
{
    *last_detail = '\0';
    return last_code = code;
}

int fail_with(int negative_errno)
{
    snprintf(last_detail, sizeof last_detail, "%s", cw_last_error());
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
    return code <= 0 && code > -(int)LENGTH(meanings) ? (char *)meanings[-code] : NULL;
}

void PAPI_perror(const char *prefix)
{
    bool prefixed = prefix && *prefix;
    fprintf(stderr, "%s%s%s\n", prefixed ? prefix : "", prefixed ? ": " : "", failure_text());
}

int need_library(void)
{
    return level ? PAPI_OK : fail(PAPI_ENOINIT);
}

/* The version is compiled into programs, and what is here has not changed over the releases. */
int PAPI_library_init(int version)
{
    if (PAPI_VERSION_MAJOR(version) < 3)
        return fail(PAPI_EINVAL);
    /* A forked child starts afresh. */
    if (level && initialised_in != getpid())
        PAPI_shutdown();
    initialised_in = getpid();
    level |= PAPI_LOW_LEVEL_INITED;
    return version;
}

int PAPI_is_initialized(void)
{
    return level;
}

void PAPI_shutdown(void)
{
    level = PAPI_NOT_INITED;
    identify_thread = NULL;
    event_sets_forget();
}

int PAPI_thread_init(unsigned long (*identify)(void))
{
    TRY(need_library());
    identify_thread = identify;
    level |= PAPI_THREAD_LEVEL_INITED;
    return PAPI_OK;
}

unsigned long PAPI_thread_id(void)
{
    unsigned long (*identify)(void) = identify_thread;
    return identify ? identify() : (unsigned long)fail(PAPI_EMISC);
}

/* A thread has no state apart from its event sets. */
int PAPI_register_thread(void)
{
    return need_library();
}

int PAPI_unregister_thread(void)
{
    return need_library();
}

long long PAPI_get_real_cyc(void)
{
    return (long long)cw_clock_read(CW_CLOCK_TICKS);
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
