#include "sources/accounting.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <unistd.h>

#include "sources/process_tree.h"
#include "support/clock.h"
#include "support/error.h"

uint64_t accounts_for(const struct counter *counter)
{
    static const uint64_t of_software[] = {
        [PERF_COUNT_SW_CPU_CLOCK] = CPU_TIME_ACCOUNTS,
        [PERF_COUNT_SW_TASK_CLOCK] = CPU_TIME_ACCOUNTS,
        [PERF_COUNT_SW_PAGE_FAULTS] = FAULT_ACCOUNTS,
        [PERF_COUNT_SW_CONTEXT_SWITCHES] = SWITCH_ACCOUNTS,
        [PERF_COUNT_SW_PAGE_FAULTS_MIN] = ACCOUNT_BIT(MINOR_FAULTS),
        [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = ACCOUNT_BIT(MAJOR_FAULTS),
    };
    if (counter->type == ACCOUNTING_TYPE)
        return counter->config;
    bool is_known = counter->type == PERF_TYPE_SOFTWARE && counter->config < LENGTH(of_software);
    return is_known && counter->user ? of_software[counter->config] : 0;
}

bool accounts_read_alike(uint64_t some, uint64_t others)
{
    static const uint64_t apart[] = {SWITCH_ACCOUNTS, IO_ACCOUNTS, ACCOUNT_BIT(WAITING_NS)};
    for (size_t i = 0; i < LENGTH(apart); i++)
        if (!(some & apart[i]) != !(others & apart[i]))
            return false;
    return true;
}

/* Of the calling thread or our own process. `ran_ns` is their CPU time. */
static bool read_own(uint64_t wanted, pid_t task, struct accounts *accounts, uint64_t *ran_ns)
{
    if (wanted & ACCOUNT_BIT(WAITING_NS))
        return accounts_from_schedstat(accounts, "/proc/thread-self/schedstat", ran_ns);
    if (wanted & IO_ACCOUNTS) {
        int descriptor = open("/proc/thread-self/io", O_RDONLY | O_CLOEXEC);
        bool found = accounts_from_io(accounts, descriptor);
        close(descriptor);
        return found;
    }
    /* Unless the clock is read first, getrusage gives the CPU time as of the last tick. */
    if (wanted & CPU_TIME_ACCOUNTS)
        clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct rusage usage;
    getrusage(task == OWN_PROCESS ? RUSAGE_SELF : RUSAGE_THREAD, &usage);
    accounts_from_usage(accounts, &usage);
    *ran_ns = accounts_sum(accounts, CPU_TIME_ACCOUNTS);
    return true;
}

static int read_batch(const struct source_handle *handle, const struct target *target,
                      uint64_t *reading)
{
    const struct batch *batch = handle->batch;
    const struct process_tree *tree = target->tree;
    uint64_t wanted = 0, ran_ns = 0;
    for (size_t i = 0; i < batch->counter_count; i++)
        wanted |= batch->counters[i].config;
    struct accounts own = {0};
    if (tree ? wanted & tree->unknown : !read_own(wanted, target->task, &own, &ran_ns))
        return -ENODATA;
    if (tree)
        ran_ns = accounts_sum(&tree->accounts, CPU_TIME_ACCOUNTS);
    reading[READING_WANTED] = reading[READING_RUNNING] = ran_ns;
    if (tree && wanted & tree->by_thread)
        reading[READING_RUNNING] = growth(tree->unseen_ns, ran_ns);
    for (size_t i = 0; i < batch->counter_count; i++)
        reading[READING_VALUES + i] =
            accounts_sum(tree ? &tree->accounts : &own, batch->counters[i].config);
    return 0;
}

/* Some of another user's accounts are public, but too few to be of use. */
static int open_batch(struct arena *arena, struct source_handle *handle,
                      const struct target *target)
{
    (void)arena;
    if (target->tree && kill(target->tree->root, 0) < 0)
        return error_set(errno == EPERM ? EACCES : ESRCH, "cannot read a process's accounts");
    for (size_t i = 0; target->tree && i < handle->batch->counter_count; i++)
        process_tree_want(target->tree, handle->batch->counters[i].config);
    return 0;
}

const struct source accounting_source = {.open = open_batch, .read = read_batch};
