/*
 * Preloaded, it empties the file $SHRINK when pages are given back. The reader of a mapped result
 * does that after each run, so the file shrinks in the middle of reading.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int madvise(void *addr, size_t len, int advice)
{
    const char *path = getenv("SHRINK");
    if (path && advice == MADV_DONTNEED && truncate(path, 0) < 0)
        abort();
    return (int)syscall(SYS_madvise, addr, len, advice);
}
