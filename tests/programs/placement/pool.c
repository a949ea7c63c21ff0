/* A runtime that the placer has no name for, asking for its mask in each way that there is. */
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pool.h"

int pool_read_masks(cpu_set_t masks[POOL_WAYS])
{
    CPU_ZERO(&masks[2]);
    return sched_getaffinity(0, sizeof *masks, &masks[0]) == 0 &&
           pthread_getaffinity_np(pthread_self(), sizeof *masks, &masks[1]) == 0 &&
           syscall(SYS_sched_getaffinity, 0, sizeof *masks, &masks[2]) > 0;
}
