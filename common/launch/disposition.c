#include "launch/disposition.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/file.h"

enum { MOST_STATUS_BYTES = 1 << 20 };

static bool mask_has(const char *status, const char *label, int signal_number)
{
    const char *line = strstr(status, label);
    return line && strtoull(line + strlen(label), NULL, 16) >> (signal_number - 1) & 1;
}

/* The line has the process's id in each namespace, the innermost last. */
static bool is_first_of_namespace(const char *status)
{
    const char *line = strstr(status, "\nNStgid:"), *end = line ? strchr(line + 1, '\n') : NULL;
    return end && memcmp(end - 2, "\t1", 2) == 0;
}

static enum disposition read_disposition(const char *status, int number)
{
    if (mask_has(status, "\nSigCgt:", number))
        return DISPOSITION_ACTS;
    if (mask_has(status, "\nSigIgn:", number) || number == SIGCHLD || number == SIGCONT ||
        number == SIGURG || number == SIGWINCH)
        return DISPOSITION_IGNORED;
    return number != SIGSTOP && is_first_of_namespace(status) ? DISPOSITION_SHIELDED
                                                              : DISPOSITION_ACTS;
}

enum disposition disposition_of(const struct process *process, int signal_number)
{
    struct arena arena = {0};
    char path[32], *status;
    snprintf(path, sizeof path, "/proc/%d/status", process->id_in_proc);
    enum disposition found = file_read_text(&arena, path, MOST_STATUS_BYTES, &status) == 0
                                 ? read_disposition(status, signal_number)
                                 : DISPOSITION_ACTS;
    arena_release(&arena);
    return found;
}
