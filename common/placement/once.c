/*
 * The memory is a System V shared memory segment that is removed as soon as it is made. Linux
 * still lets others attach it while any process has it, so it needs no descriptor, which the
 * program would notice, and leaves nothing behind.
 */
#include "placement/once.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <unistd.h>

#include "support/macros.h"

static struct run_memory *memory;
static atomic_uint own_notes, *notes = &own_notes;

static bool attach(int segment)
{
    void *address = shmat(segment, NULL, 0);
    if ((intptr_t)address == -1)
        return false;
    memory = address;
    return true;
}

static void join_segment(void)
{
    char *text = secure_getenv(VARIABLE_ONCE), *end;
    if (!text || strlen(text) != strlen(ONCE_UNSET))
        return;
    int segment = (int)strtol(text, &end, 16);
    struct shmid_ds about;
    if (!*end && shmctl(segment, IPC_STAT, &about) == 0 && about.shm_segsz == sizeof *memory &&
        about.shm_perm.mode & SHM_DEST && attach(segment))
        return;
    segment = shmget(IPC_PRIVATE, sizeof *memory, 0600);
    if (segment < 0)
        return;
    if (attach(segment))
        snprintf(text, sizeof ONCE_UNSET, "%08x", (unsigned)segment);
    shmctl(segment, IPC_RMID, NULL);
}

void once_join(void)
{
    join_segment();
    if (!memory) {
        /* This is shared at least with the children that do not exec. */
        void *own =
            mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (own == MAP_FAILED)
            return;
        memory = own;
    }
    notes = &memory->notes;
    const char *said = secure_getenv(VARIABLE_SAID);
    if (said)
        *notes |= (unsigned)strtoul(said, NULL, 16);
}

unsigned once_said(void)
{
    return *notes;
}

struct run_memory *once_memory(void)
{
    return memory;
}

void once_say(enum once_note note, bool quiet, const char *subject, const char *rest)
{
    if (atomic_fetch_or(notes, note) & note || quiet)
        return;
    const char *texts[] = {"pin: ", subject, rest, "\n"};
    struct iovec parts[LENGTH(texts)];
    for (size_t i = 0; i < LENGTH(texts); i++)
        parts[i] = (struct iovec){(char *)texts[i], strlen(texts[i])};
    if (writev(STDERR_FILENO, parts, LENGTH(parts)) < 0)
        *notes &= ~(unsigned)note; /* Another process may have a stderr that works. */
}

void once_say_managed(bool quiet, const char *runtime)
{
    once_say(NOTE_MANAGED, quiet, runtime,
             "'s threads share the chosen CPUs; --per-thread pins each of them");
}

void once_say_foreign(bool quiet, const char *program)
{
    once_say(NOTE_FOREIGN, quiet, basename(program),
             " is no 64-bit glibc program, so its threads share the chosen CPUs");
}
