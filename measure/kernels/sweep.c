#include "kernels/sweep.h"

#include <linux/mempolicy.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/error.h"

/* A load stalls behind a store whose address has the same low 12 bits, so the arrays are skewed. */
enum { ALIAS_BYTES = 4096, SKEW_BYTES = ALIAS_BYTES / 2, HUGE_PAGE_BYTES = 2 << 20 };

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

int buffer_map(size_t bytes, struct buffer *buffer)
{
    /* The slack lets the arrays start on a huge page, where they fill the cache's sets evenly. */
    size_t size = round_up(bytes + 2 * ALIAS_BYTES, HUGE_PAGE_BYTES) + HUGE_PAGE_BYTES;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return error_from_errno("cannot get %zu MiB for a kernel's arrays", size >> 20);
    /* Where either is refused, small pages and the policy that we inherited still serve. */
    madvise(start, size, MADV_HUGEPAGE);
    syscall(SYS_mbind, start, size, MPOL_LOCAL, NULL, 0UL, 0U);
    /* Not zeros, because some CPUs skip a store of zeros over zeros. */
    memset(start, 0x3F, size);
    *buffer = (struct buffer){start, size};
    return 0;
}

void buffer_unmap(struct buffer *buffer)
{
    if (buffer->start)
        munmap(buffer->start, buffer->size);
    *buffer = (struct buffer){0};
}

struct sweep sweep_of(const struct kernel *kernel, const struct buffer *buffer, size_t bytes)
{
    struct sweep sweep = {.kernel = kernel, .length = SIZE_MAX};
    if (!bytes)
        return sweep;
    uintptr_t address = (uintptr_t)buffer->start;
    sweep.stride = (size_t)KERNEL_VECTORS * kernel->vector_bytes;
    sweep.length = round_up(bytes / 2, sweep.stride) / sweep.stride;
    sweep.first = buffer->start + (round_up(address, HUGE_PAGE_BYTES) - address);
    sweep.second = sweep.first + round_up(bytes / 2, ALIAS_BYTES) + SKEW_BYTES;
    return sweep;
}

uint64_t sweep_burst(struct sweep *sweep, size_t steps)
{
    if (!sweep->stride) {
        sweep->kernel->loop(NULL, NULL, steps);
        return steps;
    }
    size_t taken = 0;
    while (taken < steps) {
        size_t offset = sweep->next * sweep->stride, left = sweep->length - sweep->next;
        size_t now = left < steps ? left : steps;
        sweep->kernel->loop(sweep->first + offset, sweep->second + offset, now);
        sweep->next = now == left ? 0 : sweep->next + now;
        taken += now;
    }
    return taken;
}
