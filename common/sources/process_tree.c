#include "sources/process_tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/error.h"
#include "support/file.h"

/* A look is due after an eighth of the time so far, but may cost only a thousandth of the time. */
enum { PAUSE_SHARE = 8, COST_SHARE = 1000 };
static const uint64_t SHORTEST_PAUSE_NS = 20000000, LONGEST_PAUSE_NS = 1000000000;
/* A process's CPU time and its threads' are read apart, and each lags by up to a tick. */
static const uint64_t LONGEST_TICK_NS = 10000000;

#define THREAD_ACCOUNTS (SWITCH_ACCOUNTS | ACCOUNT_BIT(WAITING_NS))

struct seen_thread {
    pid_t id;
    uint64_t ran_ns;
    struct accounts accounts;
};

/* One look in the making. */
struct tree_look {
    struct process_tree *tree;
    struct arena arena;
    struct task_list processes;
    struct seen_thread *threads;
    size_t thread_count, running_count;
    struct accounts sums;
};

static int open_io(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/io", (int)pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

void process_tree_open(struct process_tree *tree, pid_t root, bool awaits_exec)
{
    *tree = (struct process_tree){.root = root,
                                  .by_thread = THREAD_ACCOUNTS,
                                  .opened_ns = clock_now_ns(),
                                  .newest_id = awaits_exec ? root : 0,
                                  .root_io = -1,
                                  .is_live = !awaits_exec};
    if (!proc_is_ours())
        tree->unknown = IO_ACCOUNTS | ACCOUNT_BIT(WAITING_NS);
    else
        task_list_add(&tree->arena, &tree->processes, root);
}

void process_tree_close(struct process_tree *tree)
{
    if (tree->root_io >= 0)
        close(tree->root_io);
    arena_release(&tree->arena);
}

void process_tree_want(struct process_tree *tree, uint64_t accounts)
{
    if (accounts & IO_ACCOUNTS & ~tree->unknown && tree->root_io < 0 && tree->root != getpid())
        tree->root_io = open_io(tree->root);
    tree->wanted |= accounts;
}

void process_tree_begin(struct process_tree *tree, const struct rusage *before_exec)
{
    accounts_from_usage(&tree->before_exec, before_exec);
    tree->before_exec.values[ACCOUNT_PEAK_BYTES] = 0;
    tree->is_live = true;
    tree->due_ns = clock_now_ns() + SHORTEST_PAUSE_NS;
}

/* Ids are given out in a circle. */
static bool lies_between(pid_t id, pid_t after, pid_t last)
{
    return after <= last ? id > after && id <= last : id > after || id <= last;
}

/*
 * Not every kernel lists a process's children, so the parents of all processes are read instead.
 * That is cheap after the first look, since only those with new ids can be new descendants.
 */
int process_tree_find_descendants(struct process_tree *tree, struct arena *scratch)
{
    char load[96];
    const char *last = file_read_value("/proc/loadavg", load, sizeof load) ? strrchr(load, ' ') : 0;
    pid_t after = tree->newest_id, newest = last ? (pid_t)strtol(last, NULL, 10) : 0;
    if (after && newest == after)
        return 0;
    tree->newest_id = newest;
    struct task_list all = {0}, parents = {0};
    TRY(process_list_all(scratch, &all));
    for (size_t i = 0; i < all.count; i++) {
        struct process_stat stat = {0};
        if (!after || lies_between(all.ids[i], after, newest))
            process_read_stat(all.ids[i], &stat);
        TRY(task_list_add(scratch, &parents, stat.parent));
    }
    for (size_t known = 0; known < tree->processes.count; known++)
        for (size_t i = 0; i < all.count; i++)
            if (parents.ids[i] == tree->processes.ids[known] && all.ids[i] != getpid() &&
                !task_list_has(&tree->processes, all.ids[i]))
                TRY(task_list_add(&tree->arena, &tree->processes, all.ids[i]));
    return 0;
}

static int by_id(const void *left, const void *right)
{
    const struct seen_thread *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* Adds to the tree what the thread has done since the last look. */
static int look_at_thread(struct tree_look *look, pid_t pid, pid_t id)
{
    struct process_tree *tree = look->tree;
    struct seen_thread now = {.id = id};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", (int)pid, (int)id);
    if (!accounts_from_schedstat(&now.accounts, path, &now.ran_ns))
        return 0;
    snprintf(path, sizeof path, "/proc/%d/task/%d/status", (int)pid, (int)id);
    if (tree->wanted & tree->by_thread & SWITCH_ACCOUNTS ||
        (tree->is_live && tree->wanted & ACCOUNT_BIT(PEAK_BYTES) && id == pid))
        accounts_from_status(&now.accounts, path);
    const struct seen_thread *last =
        tree->threads ? bsearch(&now, tree->threads, tree->thread_count, sizeof now, by_id) : NULL;
    struct seen_thread before = last ? *last : (struct seen_thread){0};
    tree->seen_ns += growth(before.ran_ns, now.ran_ns);
    look->running_count += now.ran_ns > before.ran_ns;
    uint64_t *sums = tree->of_threads.values;
    for (size_t i = 0; i < ACCOUNT_COUNT; i++)
        sums[i] += growth(i == ACCOUNT_PEAK_BYTES ? sums[i] : before.accounts.values[i],
                          now.accounts.values[i]);
    return ARENA_PUSH(&look->arena, look->threads, look->thread_count, now);
}

static void add_io(struct tree_look *look, pid_t pid)
{
    struct process_tree *tree = look->tree;
    struct accounts io = {0};
    int descriptor = pid == tree->root && tree->root_io >= 0 ? tree->root_io : open_io(pid);
    if (!accounts_from_io(&io, descriptor) && pid == tree->root)
        tree->unknown |= IO_ACCOUNTS;
    if (descriptor != tree->root_io)
        close(descriptor);
    look->sums.values[ACCOUNT_READ_BYTES] += io.values[ACCOUNT_READ_BYTES];
    look->sums.values[ACCOUNT_WRITTEN_BYTES] += io.values[ACCOUNT_WRITTEN_BYTES];
}

/* Parents come before their children, so one that is reaped meanwhile cannot count twice. */
static int look_at_process(struct tree_look *look, pid_t pid)
{
    struct process_stat stat;
    clockid_t clock;
    struct timespec ran;
    if (!process_read_stat(pid, &stat) || clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &ran) < 0)
        return 0;
    TRY(task_list_add(&look->arena, &look->processes, pid));
    look->tree->has_children |= stat.has_reaped || pid != look->tree->root;
    uint64_t *sums = look->sums.values;
    /* Until the look is over, the user time holds all of the CPU time. */
    sums[ACCOUNT_USER_NS] +=
        (uint64_t)ran.tv_sec * 1000000000U + (uint64_t)ran.tv_nsec + stat.children_cpu_ns;
    sums[ACCOUNT_SYSTEM_NS] += stat.system_ns;
    sums[ACCOUNT_MINOR_FAULTS] += stat.minor_faults;
    sums[ACCOUNT_MAJOR_FAULTS] += stat.major_faults;
    if (look->tree->wanted & IO_ACCOUNTS)
        add_io(look, pid);
    struct task_list threads = {0};
    process_list_threads(&look->arena, pid, &threads);
    for (size_t i = 0; i < threads.count; i++)
        TRY(look_at_thread(look, pid, threads.ids[i]));
    return 0;
}

/* The CPU time is exact and the system time comes in ticks, so a tick may have to wait its turn. */
static void split_cpu_time(const struct process_tree *tree, struct accounts *sums)
{
    uint64_t *user = &sums->values[ACCOUNT_USER_NS], *system = &sums->values[ACCOUNT_SYSTEM_NS];
    uint64_t room = growth(
        tree->accounts.values[ACCOUNT_USER_NS] + tree->before_exec.values[ACCOUNT_USER_NS], *user);
    *system = *system < room ? *system : room;
    *user -= *system;
}

/* An account never shrinks, though a look can miss a child that is just being reaped. */
static void take_sums(struct process_tree *tree, const struct accounts *sums, uint64_t chosen)
{
    for (size_t i = 0; i < ACCOUNT_COUNT; i++)
        if (chosen >> i & 1)
            tree->accounts.values[i] += growth(
                tree->accounts.values[i], growth(tree->before_exec.values[i], sums->values[i]));
}

static void keep_threads(struct process_tree *tree, struct tree_look *look)
{
    if (look->thread_count)
        qsort(look->threads, look->thread_count, sizeof *look->threads, by_id);
    if (!tree->seen_ns && !look->thread_count)
        tree->unknown |= tree->by_thread;
    take_sums(tree, &tree->of_threads, tree->by_thread | ACCOUNT_BIT(PEAK_BYTES));
    uint64_t ran_ns = accounts_sum(&tree->accounts, CPU_TIME_ACCOUNTS);
    uint64_t slack_ns = tree->is_live ? look->running_count * LONGEST_TICK_NS : 0;
    tree->unseen_ns += growth(tree->unseen_ns + slack_ns, growth(tree->seen_ns, ran_ns));
    arena_release(&tree->arena);
    tree->arena = look->arena;
    tree->processes = look->processes;
    tree->threads = look->threads;
    tree->thread_count = look->thread_count;
}

void process_tree_look(struct process_tree *tree)
{
    if (!tree->is_live)
        return;
    uint64_t start_ns = clock_now_ns(), cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct tree_look look = {tree, .arena = {0}};
    if (!tree->processes.count && !tree->has_vanished)
        tree->unknown = ~(uint64_t)0;
    int result = process_tree_find_descendants(tree, &look.arena);
    for (size_t i = 0; result >= 0 && i < tree->processes.count; i++)
        result = look_at_process(&look, tree->processes.ids[i]);
    tree->has_vanished = !task_list_has(&look.processes, tree->root);
    split_cpu_time(tree, &look.sums);
    take_sums(tree, &look.sums, CPU_TIME_ACCOUNTS | FAULT_ACCOUNTS | IO_ACCOUNTS);
    keep_threads(tree, &look);

    uint64_t pause_ns = sooner((start_ns - tree->opened_ns) / PAUSE_SHARE + 1, LONGEST_PAUSE_NS);
    uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    pause_ns += growth(pause_ns, SHORTEST_PAUSE_NS);
    tree->due_ns = start_ns + pause_ns + growth(pause_ns, COST_SHARE * cost_ns);
}

void process_tree_end(struct process_tree *tree, const struct rusage *usage)
{
    struct tree_look look = {tree, .arena = {0}};
    struct process_stat stat;
    tree->is_live = false;
    tree->due_ns = 0;
    tree->by_thread = ACCOUNT_BIT(WAITING_NS);
    tree->unknown &= IO_ACCOUNTS | ACCOUNT_BIT(WAITING_NS);
    if (tree->processes.count) {
        look_at_thread(&look, tree->root, tree->root);
        if (tree->wanted & IO_ACCOUNTS)
            add_io(&look, tree->root);
        if (tree->wanted & ACCOUNT_BIT(PEAK_BYTES) && process_read_stat(tree->root, &stat))
            tree->has_children |= stat.has_reaped;
    }
    accounts_from_usage(&look.sums, usage);
    /* The last word is the kernel's, also on how the CPU time splits. */
    uint64_t *values = tree->accounts.values;
    values[ACCOUNT_USER_NS] = values[ACCOUNT_SYSTEM_NS] = 0;
    take_sums(tree, &look.sums, ~tree->by_thread);
    keep_threads(tree, &look);
}
