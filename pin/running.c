#include "running.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "cli/message.h"
#include "launch/findings.h"
#include "launch/image.h"
#include "launch/watch.h"
#include "placement/once.h"
#include "placement/runtime.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"

enum { MOST_FILE_BYTES = 256 << 20, START_TIME_FIELD = 22 };
/* Long enough for the audit to judge idle and shared CPUs. */
enum { WATCH_NS = 200000000 };
/* A program may start threads faster than we can list them. */
enum { MOST_ROUNDS = 10 };

struct running_thread {
    pid_t id;
    bool is_main;
    uint64_t start_time; /* in clock ticks */
};

static char *read_proc(const char *path)
{
    char *text;
    return file_read_text(&lasting, path, MOST_FILE_BYTES, &text) == 0 ? text : NULL;
}

pid_t running_find(unsigned id)
{
    if (!proc_is_ours())
        die("--pid needs the /proc of this PID namespace; mount it, as unshare --mount-proc does");
    const char *status = read_proc(PHRASE("/proc/%u/status", id));
    if (!status)
        die("there is no process %u", id);
    unsigned process = (unsigned)text_number_after(status, "\nTgid:");
    if (process != id)
        die("%u is a thread of process %u; give --pid that number", id, process);
    if (strstr(status, "\nState:\tZ") && text_number_after(status, "\nThreads:") <= 1)
        die("process %u has ended", id);
    return (pid_t)id;
}

static int by_start(const void *left, const void *right)
{
    const struct running_thread *a = left, *b = right;
    if (a->is_main != b->is_main)
        return a->is_main ? -1 : 1;
    if (a->start_time != b->start_time)
        return a->start_time < b->start_time ? -1 : 1;
    return ORDER_OF(a->id, b->id);
}

/* In order of creation. Ids alone do not give that, since they wrap round. */
static struct task_list list_threads(pid_t process)
{
    struct task_list list = {0};
    if (process_list_threads(&lasting, process, &list) < 0 || !list.count)
        die("process %d has ended", process);
    struct running_thread *threads = NEW(struct running_thread, list.count);
    for (size_t i = 0; i < list.count; i++) {
        const char *stat = read_proc(PHRASE("/proc/%d/task/%d/stat", process, list.ids[i]));
        threads[i] = (struct running_thread){list.ids[i], list.ids[i] == process,
                                             stat ? text_stat_field(stat, START_TIME_FIELD) : 0};
    }
    qsort(threads, list.count, sizeof *threads, by_start);
    for (size_t i = 0; i < list.count; i++)
        list.ids[i] = threads[i].id;
    return list;
}

static const char *managed_runtime_of(pid_t process)
{
    const char *program = PHRASE("/proc/%d/exe", process);
    if (image_is_go(program))
        return "Go";
    /* Node's own builds have no library to know them by. */
    char path[PATH_MAX];
    if (realpath(program, path) && strcmp(basename(path), "node") == 0)
        return "Node";
    char *maps = read_proc(PHRASE("/proc/%d/maps", process));
    if (!maps)
        return NULL;
    struct lines lines = lines_of(maps);
    for (const char *line; (line = lines_next(&lines));)
        if (runtime_managed_by(line))
            return runtime_managed_by(line);
    return NULL;
}

/* The kernel silently drops the CPUs that a cpuset forbids, so the mask is read back. */
static void move_thread(pid_t process, pid_t thread, const struct idset *cpus)
{
    struct idset before = {0}, after = {0};
    if (idset_add_affinity(&lasting, &before, thread) < 0)
        return; /* It has ended. */
    int code = idset_set_affinity(cpus, thread) < 0 ? errno : 0;
    if (code == ESRCH || idset_add_affinity(&lasting, &after, thread) < 0)
        return;
    if (code == EPERM)
        die("this user may not move process %d; run pin as its owner, or as root", process);
    IDSET_FOR_EACH (cpu, cpus) {
        if (!idset_has(&after, (unsigned)cpu)) {
            idset_set_affinity(&before, thread);
            die("process %d may not use CPU %d; choose among the CPUs of its cpuset", process, cpu);
        }
    }
}

static void hand_out(const struct order *order, struct order_cursor *cursor, pid_t process,
                     pid_t thread)
{
    if (thread != process && order_skips_next(order, cursor)) {
        move_thread(process, thread, &order->set);
        return;
    }
    struct idset one = {0};
    int cpu =
        thread == process ? (int)order->list.cpus[0] : order_take(order, cursor, (uintptr_t)thread);
    or_die(idset_add(&lasting, &one, (unsigned)cpu));
    move_thread(process, thread, &one);
}

void running_place(pid_t process, const struct placement *placement)
{
    struct order order = {placement->cpus, .skip_mask = placement->skip_mask,
                          .quiet = placement->quiet};
    or_die(idset_add_list(&lasting, &order.set, &order.list));
    struct order_cursor cursor = {.holders = NEW(uintptr_t, order.list.count)};
    /* This tries the whole list, so that a refusal comes before any thread has been changed. */
    move_thread(process, process, &order.set);

    bool hands_out = placement_is_per_thread(placement);
    const char *runtime = hands_out && !placement->per_thread ? managed_runtime_of(process) : NULL;
    if (runtime)
        once_say_managed(placement->quiet, runtime);
    /* A thread that is born meanwhile has its creator's old mask, so we look again. */
    struct task_list done = {0};
    for (size_t round = 0, known = 0; round < MOST_ROUNDS; round++, known = done.count) {
        struct task_list threads = list_threads(process);
        for (size_t i = 0; i < threads.count; i++) {
            if (task_list_has(&done, threads.ids[i]))
                continue;
            or_die(task_list_add(&lasting, &done, threads.ids[i]));
            if (hands_out && !runtime)
                hand_out(&order, &cursor, process, threads.ids[i]);
            else
                move_thread(process, threads.ids[i], &order.set);
        }
        if (done.count == known)
            return;
    }
    say_note("process %d keeps starting threads; some may have kept their old CPUs", process);
}

struct audit *running_audit(pid_t process, const struct cw_machine *machine,
                            const struct placement *placement)
{
    struct followed_tasks tasks = {0};
    struct watch watch = {.tasks = &tasks};
    int log = memfd_create("corewise-audit", MFD_CLOEXEC);
    if (log < 0 || !(watch.log = fdopen(log, "w")))
        die("cannot keep the audit: %s", strerror(errno));

    struct task_list threads = list_threads(process);
    struct process *owner = NULL;
    for (size_t i = 0; i < threads.count; i++) {
        struct task *task = tasks_add(&tasks, threads.ids[i]);
        task_join_process(task, owner);
        owner = task->process;
        watch_closely(task);
        /* Where its time so far was spent is not known, so the warnings judge only what we see. */
        for (size_t stay = 0; stay < task->stay_count; stay++)
            task->stays[stay].ns = 0;
    }
    for (uint64_t end_ns = clock_now_ns() + WATCH_NS; clock_now_ns() < end_ns;)
        nanosleep(&(struct timespec){.tv_nsec = (long)watch_sample(&watch)}, NULL);
    /* No thread was missed for want of ptrace: the audit is of those that were there. */
    watch_finish(&watch, true);

    struct audit *audit;
    or_die(findings_from_log(log, machine, placement, &lasting, &audit));
    fclose(watch.log);
    return audit;
}
