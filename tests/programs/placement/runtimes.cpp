// runtimes std|tbb|openblas makes one thread, so that the main thread narrows, then starts that
// runtime's workers and prints their masks. The guest tests compile it: the build needs no oneTBB.
#include <atomic>
#include <dirent.h>
#include <dlfcn.h>
#include <string>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#include <tbb/parallel_for.h>

#include "probe.h"

static cpu_set_t masks[MOST_THREADS];

// Through libc, the main thread of a program without OpenMP or MPI is shown the whole list.
static void read_true_mask(int task, cpu_set_t *mask)
{
    syscall(SYS_sched_getaffinity, task, sizeof *mask, mask);
}

static int standard_threads()
{
    std::thread first(read_mask, &masks[0]), second(read_mask, &masks[1]);
    first.join();
    second.join();
    return 2;
}

static int tbb_workers()
{
    int count = tbb::this_task_arena::max_concurrency();
    std::atomic<int> arrived(0);
    tbb::parallel_for(0, count, [&](int) {
        read_true_mask(0, &masks[arrived++]);
        while (arrived < count)
            usleep(1000);
    });
    return count;
}

// Loaded late, as Python does. Its pool starts then.
static int openblas_workers()
{
    check(dlopen("libopenblas.so.0", RTLD_NOW) != nullptr, "dlopen");
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    while (const dirent *task = readdir(tasks))
        if (task->d_name[0] != '.')
            read_true_mask(atoi(task->d_name), &masks[count++]);
    return count;
}

int main(int, char **argv)
{
    std::string runtime = argv[1];
    std::thread([] {}).join();
    int count = runtime == "std"   ? standard_threads()
                : runtime == "tbb" ? tbb_workers()
                                   : openblas_workers();
    print_masks(argv[1], masks, count);
}
