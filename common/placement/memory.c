#include "placement/memory.h"

#include <limits.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/error.h"

int memory_apply(enum memory_policy policy, const struct idset *nodes)
{
    if (policy == MEMORY_POLICY_DEFAULT)
        return 0;
    /* The kernel reads one bit fewer than it is told. */
    unsigned long bits = nodes->word_count * sizeof *nodes->words * CHAR_BIT + 1;
    int mode = policy == MEMORY_POLICY_BIND ? MPOL_BIND : MPOL_INTERLEAVE;
    /* A kernel without NUMA has one node, where all pages are anyway. */
    if (syscall(SYS_set_mempolicy, mode, nodes->words, bits) == 0 || errno == ENOSYS)
        return 0;
    if (errno == EPERM)
        return error_set(EPERM, "memory policies are forbidden here; a container needs "
                                "CAP_SYS_NICE for them");
    return error_from_errno("cannot set the memory policy");
}
