/*
 * Runs its arguments as steps on an event set or a monitor; STEPS lists them. A reading prints a
 * line for each value and then "end", and a call that fails prints its error.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

#include <corewise/monitor.h>
#include <corewise/placement.h>

#include "work.h"

enum { MOST_SNAPSHOTS = 16 };

static struct cw_counters *set;
static struct cw_monitor *monitor;
static struct cw_snapshot *snapshots[MOST_SNAPSHOTS];
static unsigned snapshot_count;

static void *run(void *arguments);

static unsigned long number(const char *text)
{
    return strtoul(text, NULL, 0);
}

static int print(int status, const struct cw_table *table)
{
    for (int index = CW_TOTAL; cw_table_scope(table, index); index++) {
        const struct cw_value *value;
        for (int line = 0; (value = cw_table_value(table, line, index)); line++)
            if (value->status)
                printf("value\t%s\t%s\t%s\t%.17g\t%" PRIu64 "\t%s\n",
                       cw_table_scope(table, index)->name, value->name,
                       cw_status_name(value->status), value->number, value->count,
                       value->note ? value->note : "");
    }
    if (table)
        puts("end");
    return status;
}

static int open_set(char **words)
{
    cw_counters_close(set);
    return cw_counters_open(words[1], (unsigned)number(words[0]), &set);
}

static int open_monitor(char **words)
{
    cw_monitor_close(monitor);
    return cw_monitor_open(words[1], words[2], (unsigned)number(words[0]), &monitor);
}

static int print_name(const struct cw_name *name, void *wanted)
{
    if (strcmp(name->name, wanted) != 0)
        return 0;
    printf("name\t%s\t%s\n", name->name, name->summary);
    return 1;
}

/* A snapshot that was not taken is NULL. */
static int subtract(char **words)
{
    struct cw_table *table;
    int status = cw_monitor_difference(monitor, snapshots[number(words[0]) % MOST_SNAPSHOTS],
                                       snapshots[number(words[1]) % MOST_SNAPSHOTS], &table);
    print(status, table);
    cw_table_free(table);
    return status;
}

static int read_set(int (*take)(struct cw_counters *, const struct cw_table **))
{
    const struct cw_table *table;
    int status = take(set, &table);
    return print(status, table);
}

/* In a thread or a child, the steps up to the next "done". */
static int elsewhere(char **words, bool in_child)
{
    fflush(stdout);
    if (!in_child) {
        pthread_t thread;
        return -(pthread_create(&thread, NULL, run, words) || pthread_join(thread, NULL));
    }
    if (fork() == 0) {
        run(words);
        cw_counters_close(set);
        fflush(stdout);
        _exit(0);
    }
    int status;
    wait(&status);
    return status ? -1 : 0;
}

static int write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) < 0)
        give_up(path);
    return 0;
}

#define STEPS(STEP)                                                                                \
    STEP(set, 2, open_set(words))                                                                  \
    STEP(monitor, 3, open_monitor(words))                                                          \
    STEP(query, 1, cw_counters_query(words[0], 0))                                                 \
    STEP(find, 2, cw_counters_list((enum cw_name_kind)number(words[0]), print_name, words[1]))     \
    STEP(start, 0, monitor ? cw_monitor_start(monitor) : cw_counters_start(set))                   \
    STEP(stop, 0, monitor ? cw_monitor_stop(monitor) : cw_counters_stop(set))                      \
    STEP(reset, 0, cw_counters_reset(set))                                                         \
    STEP(read, 0, read_set(cw_counters_read))                                                      \
    STEP(lap, 0, read_set(cw_counters_lap))                                                        \
    STEP(snap, 0, cw_monitor_snapshot(monitor, &snapshots[++snapshot_count % MOST_SNAPSHOTS]))     \
    STEP(subtract, 2, subtract(words))                                                             \
    STEP(touch, 1, (touch_pages(number(words[0])), 0))                                             \
    STEP(loop, 1, (loop_rounds(number(words[0])), 0))                                              \
    STEP(spin, 1, (spin_ms(number(words[0])), 0))                                                  \
    STEP(pin, 1, cw_thread_pin((unsigned)number(words[0])))                                        \
    STEP(write, 2, write_file(words[0], words[1]))                                                 \
    STEP(unplug, 0, (closefrom(STDERR_FILENO + 1), 0))                                             \
    STEP(thread, 0, elsewhere(words, false))                                                       \
    STEP(child, 0, elsewhere(words, true))

#define DEFINE(name, word_count, call)                                                             \
    static int step_##name(char **words)                                                           \
    {                                                                                              \
        (void)words;                                                                               \
        return call;                                                                               \
    }
#define LIST(name, word_count, call) {#name, word_count, step_##name},

STEPS(DEFINE)

static const struct step {
    const char *name;
    int word_count;
    int (*take)(char **words);
} steps[] = {STEPS(LIST){0}};

static void *run(void *arguments)
{
    for (char **words = arguments; *words && strcmp(*words, "done") != 0; words++) {
        const struct step *step = steps;
        while (step->name && strcmp(step->name, *words) != 0)
            step++;
        if (!step->name)
            give_up(*words);
        int status = step->take(words + 1);
        if (status < 0)
            printf("error\t%d\t%s\n", -status, cw_last_error());
        words += step->word_count;
        while ((step->take == step_thread || step->take == step_child) &&
               strcmp(*words, "done") != 0)
            words++;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    /* The first use of each would cause page faults of its own. */
    printf("steps\t%.17g\n", argc + 0.1);
    touch_pages(number("1"));
    run(argv + 1);
    cw_counters_close(set);
    cw_monitor_close(monitor);
    for (int i = 0; i < MOST_SNAPSHOTS; i++)
        cw_snapshot_free(snapshots[i]);
    return 0;
}
