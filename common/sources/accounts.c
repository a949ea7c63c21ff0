#include "sources/accounts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"
#include "support/text.h"

enum { KIBIBYTE = 1024, MOST_STATUS_BYTES = 1 << 20 };

uint64_t accounts_sum(const struct accounts *accounts, uint64_t chosen)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < ACCOUNT_COUNT; i++)
        sum += chosen >> i & 1 ? accounts->values[i] : 0;
    return sum;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_usec * 1000U;
}

void accounts_from_usage(struct accounts *accounts, const struct rusage *usage)
{
    uint64_t *values = accounts->values;
    values[ACCOUNT_USER_NS] = nanoseconds(usage->ru_utime);
    values[ACCOUNT_SYSTEM_NS] = nanoseconds(usage->ru_stime);
    values[ACCOUNT_MINOR_FAULTS] = (uint64_t)usage->ru_minflt;
    values[ACCOUNT_MAJOR_FAULTS] = (uint64_t)usage->ru_majflt;
    values[ACCOUNT_PEAK_BYTES] = (uint64_t)usage->ru_maxrss * KIBIBYTE;
    values[ACCOUNT_VOLUNTARY_SWITCHES] = (uint64_t)usage->ru_nvcsw;
    values[ACCOUNT_FORCED_SWITCHES] = (uint64_t)usage->ru_nivcsw;
}

bool accounts_from_io(struct accounts *accounts, int descriptor)
{
    char text[64] = "";
    if (pread(descriptor, text, sizeof text - 1, 0) <= 0)
        return false;
    accounts->values[ACCOUNT_READ_BYTES] = text_number_after(text, "rchar:");
    accounts->values[ACCOUNT_WRITTEN_BYTES] = text_number_after(text, "wchar:");
    return true;
}

bool accounts_from_schedstat(struct accounts *accounts, const char *path, uint64_t *ran_ns)
{
    char text[96], *rest;
    /* A kernel that keeps no such times prints only zeros. */
    if (!file_read_value(path, text, sizeof text) || strcmp(text, "0 0 0") == 0)
        return false;
    *ran_ns = strtoull(text, &rest, 10);
    accounts->values[ACCOUNT_WAITING_NS] = strtoull(rest, NULL, 10);
    return true;
}

bool accounts_from_status(struct accounts *accounts, const char *path)
{
    struct arena arena = {0};
    char *text;
    bool found = file_read_text(&arena, path, MOST_STATUS_BYTES, &text) >= 0;
    if (found) {
        uint64_t *values = accounts->values;
        values[ACCOUNT_PEAK_BYTES] = text_number_after(text, "\nVmHWM:") * KIBIBYTE;
        values[ACCOUNT_VOLUNTARY_SWITCHES] = text_number_after(text, "\nvoluntary_ctxt_switches:");
        values[ACCOUNT_FORCED_SWITCHES] = text_number_after(text, "\nnonvoluntary_ctxt_switches:");
    }
    arena_release(&arena);
    return found;
}
