#include "sources/process_tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/error.h"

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
    struct accounts sums; /* of the living, whose user time here holds all of their CPU time */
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
                                  .opened_after_boot_ns = clock_read_ns(CLOCK_BOOTTIME),
                                  .root_io = -1,
                                  .is_our_child = awaits_exec,
                                  .awaits_exec = awaits_exec};
    if (!proc_is_ours()) {
        tree->unknown = IO_ACCOUNTS | ACCOUNT_BIT(WAITING_NS);
        return;
    }
    task_list_add(&tree->arena, &tree->processes, root);
    tree->adopts = awaits_exec && (tree->newest_id = process_newest_id()) &&
                   prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

void process_tree_close(struct process_tree *tree)
{
    if (tree->adopts)
        prctl(PR_SET_CHILD_SUBREAPER, 0);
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

void process_tree_hold(struct process_tree *tree)
{
    char path[48];
    uint64_t ran_ns;
    snprintf(path, sizeof path, "/proc/%d/schedstat", (int)tree->root);
    if (!(tree->unknown & ACCOUNT_BIT(WAITING_NS)))
        accounts_from_schedstat(&tree->before_exec, path, &ran_ns);
}

void process_tree_begin(struct process_tree *tree, const struct rusage *before_exec)
{
    accounts_from_usage(&tree->before_exec, before_exec);
    tree->before_exec.values[ACCOUNT_PEAK_BYTES] = 0;
    tree->awaits_exec = false;
    tree->due_ns = clock_now_ns() + SHORTEST_PAUSE_NS;
}

/* Ids are given out in a circle. */
static bool lies_between(pid_t id, pid_t after, pid_t last)
{
    return after <= last ? id > after && id <= last : id > after || id <= last;
}

/* Once ids have gone round, those of our own earlier children look new as well. */
static bool is_older(const struct process_tree *tree, const struct process_stat *stat)
{
    uint64_t tick_ns = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    return tree->ids_went_round && stat->start_ticks <= tree->opened_after_boot_ns / tick_ns;
}

/*
 * Not every kernel lists a process's children, so the parents of all processes are read instead.
 * That is cheap after the first look, since only those with new ids can be new descendants.
 */
int process_tree_find_descendants(struct process_tree *tree, struct arena *scratch)
{
    pid_t after = tree->newest_id, newest = process_newest_id();
    if (after && newest == after)
        return 0;
    tree->newest_id = newest;
    tree->ids_went_round |= newest < after;
    tree->task_count += (uint64_t)(after && newest > after ? newest - after : newest);
    struct task_list all = {0}, parents = {0};
    TRY(process_list_all(scratch, &all));
    for (size_t i = 0; i < all.count; i++) {
        struct process_stat stat = {0};
        if (!after || lies_between(all.ids[i], after, newest))
            process_read_stat(all.ids[i], &stat);
        bool is_orphan = tree->adopts && stat.parent == getpid() && !is_older(tree, &stat);
        TRY(task_list_add(scratch, &parents, is_orphan ? tree->root : stat.parent));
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
    return ORDER_OF(a->id, b->id);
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
    if (!(tree->has_ended && pid == tree->root) &&
        tree->wanted & (SWITCH_ACCOUNTS | (id == pid ? ACCOUNT_BIT(PEAK_BYTES) : 0)))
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

static void add_accounts(struct accounts *sums, const struct accounts *more)
{
    for (size_t i = 0; i < ACCOUNT_COUNT; i++)
        sums->values[i] += growth(i == ACCOUNT_PEAK_BYTES ? sums->values[i] : 0, more->values[i]);
}

static void read_io(struct process_tree *tree, pid_t pid, struct accounts *accounts)
{
    if (!(tree->wanted & IO_ACCOUNTS))
        return;
    int descriptor = pid == tree->root && tree->root_io >= 0 ? tree->root_io : open_io(pid);
    if (!accounts_from_io(accounts, descriptor) && pid == tree->root)
        tree->unknown |= IO_ACCOUNTS;
    if (descriptor != tree->root_io)
        close(descriptor);
}

/* Parents come before their children, so one that is reaped meanwhile cannot count twice. */
static int look_at_process(struct tree_look *look, pid_t pid)
{
    struct process_tree *tree = look->tree;
    struct process_stat stat;
    clockid_t clock;
    struct timespec ran;
    if (!process_read_stat(pid, &stat) || clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &ran) < 0)
        return 0;
    tree->has_children |= stat.has_reaped || pid != tree->root;
    struct accounts own = {0};
    read_io(tree, pid, &own);
    struct task_list threads = {0};
    process_list_threads(&look->arena, pid, &threads);
    for (size_t i = 0; i < threads.count; i++)
        TRY(look_at_thread(look, pid, threads.ids[i]));
    struct rusage usage;
    if (tree->adopts && stat.has_ended && pid != tree->root &&
        wait4(pid, NULL, WNOHANG, &usage) > 0) {
        accounts_from_usage(&own, &usage);
        add_accounts(&tree->of_ended, &own);
        return 0;
    }
    own.values[ACCOUNT_USER_NS] =
        (uint64_t)ran.tv_sec * 1000000000U + (uint64_t)ran.tv_nsec + stat.children_cpu_ns;
    own.values[ACCOUNT_SYSTEM_NS] = stat.system_ns;
    own.values[ACCOUNT_MINOR_FAULTS] = stat.minor_faults;
    own.values[ACCOUNT_MAJOR_FAULTS] = stat.major_faults;
    add_accounts(&look->sums, &own);
    return task_list_add(&look->arena, &look->processes, pid);
}

/* An account never shrinks, though a look can miss a child that is just being reaped. */
static void take_sums(struct process_tree *tree, const struct accounts *sums, uint64_t chosen)
{
    for (size_t i = 0; i < ACCOUNT_COUNT; i++)
        if (chosen >> i & 1)
            tree->accounts.values[i] += growth(
                tree->accounts.values[i], growth(tree->before_exec.values[i], sums->values[i]));
}

/* The CPU time is exact and the system time comes in ticks, so a tick may have to wait its turn. */
static void take_process_sums(struct process_tree *tree, struct accounts sums)
{
    uint64_t *user = &sums.values[ACCOUNT_USER_NS], *system = &sums.values[ACCOUNT_SYSTEM_NS];
    uint64_t *known = tree->accounts.values;
    *user += tree->of_ended.values[ACCOUNT_SYSTEM_NS];
    add_accounts(&sums, &tree->of_ended);
    uint64_t room =
        growth(known[ACCOUNT_USER_NS] + tree->before_exec.values[ACCOUNT_USER_NS], *user);
    /* At the end, the kernel has the last word on how the CPU time splits. */
    if (tree->has_ended)
        known[ACCOUNT_USER_NS] = known[ACCOUNT_SYSTEM_NS] = 0;
    else if (*system > room)
        *system = room;
    *user = growth(*system, *user);
    take_sums(tree, &sums, ~tree->by_thread);
}

static void finish_look(struct process_tree *tree, struct tree_look *look)
{
    tree->has_survivors = tree->has_ended && look->processes.count > 1;
    if (tree->has_ended && !tree->has_survivors)
        tree->by_thread = ACCOUNT_BIT(WAITING_NS);
    take_process_sums(tree, look->sums);
    if (look->thread_count)
        qsort(look->threads, look->thread_count, sizeof *look->threads, by_id);
    if (!tree->seen_ns && !look->thread_count)
        tree->unknown |= tree->by_thread;
    take_sums(tree, &tree->of_threads, tree->by_thread | ACCOUNT_BIT(PEAK_BYTES));
    uint64_t ran_ns = accounts_sum(&tree->accounts, CPU_TIME_ACCOUNTS);
    /* Threads that ended before we attached are not missed. */
    if (!tree->is_our_child && !tree->threads)
        tree->seen_ns += growth(tree->seen_ns, ran_ns);
    uint64_t slack_ns = tree->has_ended ? 0 : look->running_count * LONGEST_TICK_NS;
    tree->unseen_ns += growth(tree->unseen_ns + slack_ns, growth(tree->seen_ns, ran_ns));
    arena_release(&tree->arena);
    tree->arena = look->arena;
    tree->processes = look->processes;
    tree->threads = look->threads;
    tree->thread_count = look->thread_count;
}

void process_tree_look(struct process_tree *tree)
{
    if (tree->awaits_exec)
        return;
    uint64_t start_ns = clock_now_ns(), cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct tree_look look = {tree, .arena = {0}};
    if (!tree->processes.count && !tree->has_vanished && !tree->has_ended)
        tree->unknown = ~(uint64_t)0;
    int result = tree->processes.count ? process_tree_find_descendants(tree, &look.arena) : 0;
    for (size_t i = 0; result >= 0 && i < tree->processes.count; i++) {
        pid_t pid = tree->processes.ids[i];
        if (pid == tree->root && tree->has_ended)
            result = look_at_thread(&look, pid, pid) < 0
                         ? -ENOMEM
                         : task_list_add(&look.arena, &look.processes, pid);
        else
            result = look_at_process(&look, pid);
    }
    /* A look that fails, for want of descriptors say, leaves all as it was. */
    if (result < 0 && !tree->has_ended)
        arena_release(&look.arena);
    else
        finish_look(tree, &look);
    tree->has_vanished = !tree->has_ended && !task_list_has(&tree->processes, tree->root);

    uint64_t pause_ns = sooner((start_ns - tree->opened_ns) / PAUSE_SHARE + 1, LONGEST_PAUSE_NS);
    uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    pause_ns += growth(pause_ns, SHORTEST_PAUSE_NS);
    tree->due_ns = start_ns + pause_ns + growth(pause_ns, COST_SHARE * cost_ns);
}

void process_tree_reap(struct process_tree *tree)
{
    siginfo_t child = {0};
    if (tree->adopts && waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        child.si_pid && child.si_pid != tree->root)
        process_tree_look(tree);
}

void process_tree_end(struct process_tree *tree, const struct rusage *usage)
{
    struct accounts last = {0};
    struct process_stat stat;
    tree->has_ended = true;
    tree->unknown &= IO_ACCOUNTS | ACCOUNT_BIT(WAITING_NS);
    if (tree->processes.count) {
        read_io(tree, tree->root, &last);
        if (tree->wanted & ACCOUNT_BIT(PEAK_BYTES) && process_read_stat(tree->root, &stat))
            tree->has_children |= stat.has_reaped;
    }
    accounts_from_usage(&last, usage);
    add_accounts(&tree->of_ended, &last);
    process_tree_look(tree);
}
