/*
 * The flag lives in a System V shared memory segment that is removed as soon as it is made. Linux
 * still lets others attach it while any process has it, so it needs no descriptor, which the
 * program would notice, and leaves nothing behind.
 */
#include "placement/once.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

static atomic_bool own_mark, *mark = &own_mark;

static bool attach(int segment)
{
    void *address = shmat(segment, NULL, 0);
    if ((intptr_t)address == -1)
        return false;
    mark = address;
    return true;
}

void once_join(void)
{
    char *text = secure_getenv(VARIABLE_ONCE), *end;
    if (!text || strlen(text) != strlen(ONCE_UNSET))
        return;
    int segment = (int)strtol(text, &end, 16);
    struct shmid_ds about;
    if (!*end && shmctl(segment, IPC_STAT, &about) == 0 && about.shm_segsz == sizeof *mark &&
        about.shm_perm.mode & SHM_DEST && attach(segment))
        return;
    segment = shmget(IPC_PRIVATE, sizeof *mark, 0600);
    if (segment < 0)
        return;
    if (attach(segment))
        snprintf(text, sizeof ONCE_UNSET, "%08x", (unsigned)segment);
    shmctl(segment, IPC_RMID, NULL);
}

bool once_claim(void)
{
    return !atomic_exchange(mark, true);
}

bool once_is_claimed(void)
{
    return *mark;
}
