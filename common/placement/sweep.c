#include "placement/sweep.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "placement/memory.h"
#include "placement/room.h"
#include "support/error.h"
#include "support/file.h"

enum { MIB = 1 << 20, LEAST_MARGIN = 32 * MIB, LARGEST_STEP = 256 * MIB };

/*
 * How much to take next, or 0. A step is a small part of what is left and all is read afresh for
 * each, so that other programs, and other sweeps, may take memory meanwhile.
 */
static int64_t next_step(unsigned node, int64_t reserve, const struct cgroups *cgroups)
{
    struct node_memory memory;
    if (!room_read_node(node, &memory))
        return 0;
    int64_t margin = MAX(LEAST_MARGIN, memory.total / 100);
    int64_t allowance = room_in_cgroups(cgroups) - LEAST_MARGIN;
    /* Nothing is pushed out until the free memory is gone. */
    if (memory.droppable <= margin || allowance <= memory.free - reserve)
        return 0;
    int64_t room = MIN(allowance, memory.free + memory.droppable - reserve - margin);
    return room < MIB ? 0 : MIN(MAX(room / 16, MIB), LARGEST_STEP);
}

/* If memory runs out after all, the OOM killer is to pick the sweep and nothing else. */
static void volunteer_as_victim(void)
{
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        file_write_all(file, "1000", 4);
        close(file);
    }
}

static int fill(struct arena *arena, unsigned node, const struct cgroups *cgroups)
{
    struct idset alone = {0};
    TRY(idset_add(arena, &alone, node));
    TRY(memory_apply(MEMORY_POLICY_BIND, &alone));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    volunteer_as_victim();
    int64_t reserve = room_node_reserve(node);
    for (int64_t step; (step = next_step(node, reserve, cgroups)) > 0;)
        if (mmap(NULL, (size_t)step, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
            break;
    return 0;
}

static int sweep_node(struct arena *arena, unsigned node, const struct cgroups *cgroups)
{
    pid_t sweeper = fork();
    if (sweeper < 0)
        return error_from_errno("cannot start the sweep");
    if (sweeper == 0)
        _exit(-fill(arena, node, cgroups));
    int status = 0;
    while (waitpid(sweeper, &status, 0) < 0 && errno == EINTR)
        continue;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return errno ? error_from_errno("cannot sweep node %u", node) : 0;
}

int sweep_nodes(const struct idset *nodes)
{
    struct arena arena = {0};
    struct cgroups cgroups;
    int result = room_find_cgroups(&arena, &cgroups);
    IDSET_FOR_EACH (node, nodes)
        if (result == 0)
            result = sweep_node(&arena, (unsigned)node, &cgroups);
    arena_release(&arena);
    return result;
}
