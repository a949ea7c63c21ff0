#include "launch/watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/file.h"
#include "support/text.h"

/* The pauses grow with the number of threads and pages, so that sampling stays a small load. */
enum { LEAST_PAUSE_NS = 10000000, PAUSE_PER_WORK = 40 };
enum { LONGEST_THREAD_PAUSE_NS = 200000000 };
enum { USER_TIME_FIELD = 14, SYSTEM_TIME_FIELD = 15, CPU_FIELD = 39 };
enum { MOST_FILE_BYTES = 256 << 20 };

static char *read_about(struct arena *arena, const struct task *task, const char *name)
{
    char path[64], *text;
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", task->process->id, task->id, name);
    return file_read_text(arena, path, MOST_FILE_BYTES, &text) == 0 ? text : NULL;
}

/* Its schedstat is the time on a CPU, the time waited for one, and the number of runs. */
static uint64_t count_runs(const char *schedstat)
{
    const char *last = schedstat ? strrchr(schedstat, ' ') : NULL;
    return last ? strtoull(last, NULL, 10) : 0;
}

/* One sample is not enough: the thread may have woken between the reads of its state and runs. */
static void note_sleep(struct task *task, char state, uint64_t runs)
{
    /* A thread that has just been woken and stopped keeps what watch_asleep_since() needs. */
    if (task->asleep_since_ns && state != 'S' && runs <= task->runs + 1)
        return;
    if (state != 'S' || !runs || runs != task->runs)
        task->asleep_since_ns = 0;
    else if (!task->asleep_since_ns)
        task->asleep_since_ns = clock_now_ns();
    task->runs = runs;
}

uint64_t watch_asleep_since(const struct task *task)
{
    struct arena arena = {0};
    bool slept_on = task->asleep_since_ns &&
                    count_runs(read_about(&arena, task, "schedstat")) == task->runs + 1;
    arena_release(&arena);
    return slept_on ? task->asleep_since_ns : clock_now_ns();
}

static int64_t cpu_time_ns(const char *schedstat, const char *stat)
{
    int64_t ns = schedstat ? strtoll(schedstat, NULL, 10) : 0;
    int64_t ticks = (int64_t)(text_stat_field(stat, USER_TIME_FIELD) +
                              text_stat_field(stat, SYSTEM_TIME_FIELD));
    return ns ? ns : ticks * (1000000000 / sysconf(_SC_CLK_TCK));
}

static struct stay *stay_on(struct task *task, unsigned cpu)
{
    for (size_t i = 0; i < task->stay_count; i++)
        if (task->stays[i].cpu == cpu)
            return &task->stays[i];
    struct stay *stay =
        follower_allocated(ARENA_APPEND(&task->arena, task->stays, task->stay_count));
    stay->cpu = cpu;
    return stay;
}

/* Charges the task's time since the last look to its present CPU. Gives its state letter, or 0. */
static char look_at(struct task *task)
{
    struct arena arena = {0};
    const char *stat = read_about(&arena, task, "stat");
    struct thread_facts *facts = &task->facts;
    char state = text_stat_name(stat ? stat : "", facts->name, sizeof facts->name);
    task->wanted = NULL;
    if (state) {
        const char *schedstat = read_about(&arena, task, "schedstat");
        note_sleep(task, state, count_runs(schedstat));
        int64_t ns = cpu_time_ns(schedstat, stat), more = ns - MAX(facts->cpu_ns, 0);
        if (more > 0 || state == 'R' || (state == 'Z' && !task->stay_count)) {
            struct stay *stay = stay_on(task, (unsigned)text_stat_field(stat, CPU_FIELD));
            stay->ns += MAX(more, 0);
            task->wanted = state == 'R' ? stay : NULL;
        }
        facts->cpu_ns = MAX(facts->cpu_ns, ns);
    }
    arena_release(&arena);
    return state;
}

static void sample_threads(struct watch *watch)
{
    static unsigned contenders[ID_LIMIT];
    struct task *first = watch->tasks->first;
    for (struct task *task = first; task; task = task->next)
        if (task->process && look_at(task) == 'R')
            contenders[task->wanted->cpu % ID_LIMIT]++;
    for (struct task *task = first; task; task = task->next)
        if (task->wanted && contenders[task->wanted->cpu % ID_LIMIT] > 1)
            task->wanted->crowded_samples++;
    for (struct task *task = first; task; task = task->next)
        if (task->wanted)
            contenders[task->wanted->cpu % ID_LIMIT] = 0;
    watch->samples++;
}

/* Mapped files are left out: their pages lie wherever some process first read them. */
static bool is_own_memory(const char *mapping)
{
    const char *file = strstr(mapping, " file=");
    return !file || strstr(mapping, " huge ") || text_starts_with(file, " file=/dev/zero") ||
           text_starts_with(file, " file=/dev/shm/") || text_starts_with(file, " file=/SYSV") ||
           text_starts_with(file, " file=/memfd:");
}

struct page_count {
    struct arena arena;
    struct node_pages *nodes;
    size_t count;
};

static struct node_pages *pages_on(struct page_count *counted, unsigned node)
{
    for (size_t i = 0; i < counted->count; i++)
        if (counted->nodes[i].os_index == node)
            return &counted->nodes[i];
    struct node_pages *added =
        follower_allocated(ARENA_APPEND(&counted->arena, counted->nodes, counted->count));
    added->os_index = node;
    return added;
}

/* A line of numa_maps ends as "N0=12 N1=3 kernelpagesize_kB=4". */
static void count_mapping(struct page_count *counted, const char *mapping)
{
    static const char size_label[] = " kernelpagesize_kB=";
    const char *size = strstr(mapping, size_label);
    if (!size || !is_own_memory(mapping))
        return;
    for (const char *item = mapping; (item = strstr(item, " N")); item++) {
        char *rest;
        struct node_pages *node = pages_on(counted, (unsigned)strtoul(item + 2, &rest, 10));
        int64_t pages = *rest == '=' ? strtoll(rest + 1, NULL, 10) : 0;
        node->pages += pages;
        node->bytes += pages * strtoll(size + strlen(size_label), NULL, 10) * 1024;
    }
}

static int64_t total_bytes(const struct node_pages *nodes, size_t count)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += nodes[i].bytes;
    return bytes;
}

bool watch_pages(const struct task *task)
{
    struct process *process = task->process;
    struct page_count counted = {0};
    char *text = read_about(&counted.arena, task, "numa_maps");
    if (text) {
        struct lines lines = lines_of(text);
        for (const char *line; (line = lines_next(&lines));)
            count_mapping(&counted, line);
    }
    if (counted.count && total_bytes(counted.nodes, counted.count) >=
                             total_bytes(process->pages, process->node_count)) {
        if (counted.count > process->node_count)
            process->pages = ARENA_NEW(&process->arena, struct node_pages, counted.count);
        memcpy(follower_allocated(process->pages), counted.nodes,
               counted.count * sizeof *counted.nodes);
        process->node_count = counted.count;
    }
    arena_release(&counted.arena);
    return counted.count > 0;
}

static void sample_pages(struct watch *watch)
{
    for (struct task *task = watch->tasks->first; task; task = task->next)
        if (task->process && task->process->pages_round != watch->samples && watch_pages(task))
            task->process->pages_round = watch->samples;
}

static void sample_when_due(struct watch *watch, void (*sample)(struct watch *), uint64_t *due_ns)
{
    if (clock_now_ns() < *due_ns)
        return;
    uint64_t before = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    sample(watch);
    uint64_t work = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before;
    *due_ns = clock_now_ns() + MAX(LEAST_PAUSE_NS, work * PAUSE_PER_WORK);
}

uint64_t watch_sample(struct watch *watch)
{
    sample_when_due(watch, sample_threads, &watch->threads_due_ns);
    sample_when_due(watch, sample_pages, &watch->pages_due_ns);
    uint64_t now = clock_now_ns();
    watch->threads_due_ns = MIN(watch->threads_due_ns, now + LONGEST_THREAD_PAUSE_NS);
    return MAX(watch->threads_due_ns, now) - now;
}

bool watch_closely(struct task *task)
{
    char state = look_at(task);
    if (!state)
        return false;
    struct arena arena = {0};
    struct idset mask = {0};
    /* A thread that has just ended keeps the mask that was last seen. */
    if (idset_add_affinity(&arena, &mask, task->id) >= 0) {
        if (task->allowed.words)
            memset(task->allowed.words, 0, task->allowed.word_count * sizeof *task->allowed.words);
        IDSET_FOR_EACH (cpu, &mask)
            idset_add(&task->arena, &task->allowed, (unsigned)cpu);
    }
    const char *text = read_about(&arena, task, "sched");
    const char *line = text ? strstr(text, "\nse.nr_migrations") : NULL;
    const char *colon = line ? strchr(line, ':') : NULL;
    if (colon)
        task->facts.migrations = strtoll(colon + 1, NULL, 10);
    arena_release(&arena);
    return state != 'Z';
}

static void log_one(struct watch *watch, struct observation observation)
{
    fwrite(&observation, sizeof observation, 1, watch->log);
}

static void log_allowed(struct watch *watch, const struct idset *allowed)
{
    IDSET_FOR_EACH (cpu, allowed) {
        unsigned first = (unsigned)cpu;
        while (idset_has(allowed, (unsigned)cpu + 1))
            cpu++;
        log_one(watch, (struct observation){OBSERVED_ALLOWED, .allowed = {first, (unsigned)cpu}});
    }
}

void watch_log_task(struct watch *watch, struct task *task)
{
    const struct process *process = task->process;
    if (!process)
        return;
    watch_closely(task);
    log_one(watch, (struct observation){OBSERVED_THREAD, .thread = task->facts});
    log_allowed(watch, &task->allowed);
    for (size_t i = 0; i < task->stay_count; i++)
        log_one(watch, (struct observation){OBSERVED_STAY, .stay = task->stays[i]});
    for (size_t i = 0; process->thread_count == 1 && i < process->node_count; i++)
        log_one(watch, (struct observation){OBSERVED_PAGES, .pages = process->pages[i]});
}

void watch_finish(struct watch *watch, bool traced)
{
    for (struct task *task; (task = watch->tasks->first);) {
        watch_log_task(watch, task);
        tasks_remove(watch->tasks, task);
    }
    log_one(watch, (struct observation){OBSERVED_END, .end = {watch->samples, traced}});
    fflush(watch->log);
}
