#include "sources/sensor_set.h"

#include <stdlib.h>
#include <string.h>

#include "sources/nvidia.h"
#include "support/file.h"
#include "support/text.h"

static const uint64_t LEVEL_PERIOD_NS = 100000000, LONGEST_PERIOD_NS = 1000000000;
static const uint64_t LEVEL_PATIENCE_NS = 5000000000;
/* No package draws more. This bounds how soon its energy counter can go round. */
static const double MOST_MICROJOULES_PER_NS = 2;
/* Looks between readings take about a hundredth of the time at most. */
enum { PAUSE_PER_LOOK = 100 };
enum { MOST_STAT_BYTES = 1 << 24, MOST_TICKS_BACK = 100 };

struct open_sensor {
    struct open_sensor *next, **link;
    const struct sensor *sensor;
    int cpu;
    bool has_answered; /* at the last look */
    uint64_t looked_ns, told;
    uint64_t wanted_ns, running_ns, word;
    double fraction; /* that the word still lacks */
};

int sensor_read(const struct sensor *sensor, uint64_t *value)
{
    if (sensor->reader == READER_NVML)
        return nvidia_read(sensor, value);
    char line[128];
    if (!file_read_value(sensor->place, line, sizeof line))
        return error_negative_errno();
    const char *equals = strrchr(line, '=');
    if (!text_to_u64(equals ? equals + 1 : line, value))
        return -ENODATA;
    return sensor->stuck && *value == sensor->stuck ? -EOVERFLOW : 0;
}

/* The columns of a CPU's line. The time of guests, which follows, is part of the first two. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMN_COUNT };

static const unsigned columns_of[] = {
    [SENSOR_BUSY_TIME] = 1 << USER | 1 << NICE | 1 << SYSTEM | 1 << IRQ | 1 << SOFTIRQ,
    [SENSOR_USER_TIME] = 1 << USER | 1 << NICE,
    [SENSOR_SYSTEM_TIME] = 1 << SYSTEM | 1 << IRQ | 1 << SOFTIRQ,
    [SENSOR_IDLE_TIME] = 1 << IDLE | 1 << IOWAIT,
    [SENSOR_IOWAIT_TIME] = 1 << IOWAIT,
    [SENSOR_STEAL_TIME] = 1 << STEAL,
};

/* /proc/stat is costly on a large machine, so one look reads it once. */
struct cpu_times {
    struct arena arena;
    bool is_read;
    struct cpu_line {
        bool is_online;
        uint64_t ticks[COLUMN_COUNT];
    } * cpus;
    size_t count;
};

static void read_cpu_times(struct cpu_times *times, const char *path)
{
    char *text;
    int result = file_read_text(&times->arena, path, MOST_STAT_BYTES, &text);
    times->is_read = true;
    for (char *at = result < 0 ? NULL : strstr(text, "\ncpu"); at; at = strstr(at, "\ncpu")) {
        unsigned long cpu = strtoul(at + strlen("\ncpu"), &at, 10);
        while (times->count <= cpu)
            if (cpu > UINT16_MAX || !ARENA_APPEND(&times->arena, times->cpus, times->count))
                return;
        times->cpus[cpu].is_online = true;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            times->cpus[cpu].ticks[i] = strtoull(at, &at, 10);
    }
}

/*
 * An offline CPU has no line, and its times stand still. The kernel moves time between idle and
 * iowait, and so may take a little back; a larger drop is a reset.
 */
static bool read_cpu_time(struct cpu_times *times, const struct open_sensor *open, uint64_t *value)
{
    if (!times->is_read)
        read_cpu_times(times, open->sensor->place);
    bool is_online = (size_t)open->cpu < times->count && times->cpus[open->cpu].is_online;
    uint64_t sum = 0;
    for (size_t i = 0; is_online && i < COLUMN_COUNT; i++)
        sum += columns_of[open->sensor->id] >> i & 1 ? times->cpus[open->cpu].ticks[i] : 0;
    bool stands_still = !is_online || (sum < open->told && open->told - sum < MOST_TICKS_BACK);
    *value = stands_still ? open->told : sum;
    return is_online || (times->count && open->has_answered);
}

/* What a step adds to the word, in the sensor's own unit; negative if it is lost. */
static double gain_of_step(const struct sensor *sensor, uint64_t from, uint64_t to, double step_ns)
{
    double middle = ((double)from + (double)to) / 2;
    if (sensor->form != FORM_TOTAL)
        return step_ns > (double)LEVEL_PATIENCE_NS ? -1
               : sensor->form == FORM_RATE         ? middle * step_ns / 1e9
               : sensor->form == FORM_LEVEL        ? middle * step_ns / LEVEL_TICK_NS
                                                   : 0;
    if (sensor->range && step_ns * MOST_MICROJOULES_PER_NS > (double)sensor->range)
        return -1;
    if (to >= from)
        return (double)(to - from);
    /* It went round, if that takes no more power than there is. Else it was reset. */
    double around = (double)sensor->range - (double)from + (double)to;
    return from <= sensor->range && around <= (step_ns + 1e9) * MOST_MICROJOULES_PER_NS ? around
                                                                                        : -1;
}

static void take_step(struct open_sensor *open, bool answers, uint64_t told, uint64_t now_ns)
{
    const struct sensor *sensor = open->sensor;
    uint64_t step_ns = open->looked_ns ? now_ns - open->looked_ns : 0;
    double gain = answers && open->has_answered
                      ? gain_of_step(sensor, open->told, told, (double)step_ns)
                      : -1;
    open->wanted_ns += step_ns;
    if (gain >= 0) {
        open->running_ns += step_ns;
        open->fraction += gain * sensor->factor;
        uint64_t whole = open->fraction < (double)INT64_MAX ? (uint64_t)(open->fraction + 0.5) : 0;
        open->word += whole;
        open->fraction -= (double)whole;
    }
    if (answers && sensor->form == FORM_PEAK)
        open->word += growth(open->word, told);
    open->has_answered = answers;
    open->told = answers ? told : open->told;
    open->looked_ns = now_ns;
}

/* How often it must be looked at; 0 if only for readings. */
static uint64_t period_of(const struct sensor *sensor)
{
    return sensor->form != FORM_TOTAL ? LEVEL_PERIOD_NS : sensor->range ? LONGEST_PERIOD_NS : 0;
}

static void look(struct sensor_set *set, bool at_all)
{
    struct cpu_times times = {0};
    uint64_t period_ns = 0, busy_ns = 0, now_ns = clock_now_ns();
    for (struct open_sensor *open = set->first; open; open = open->next) {
        uint64_t own_period_ns = period_of(open->sensor), told = 0, before_ns = now_ns;
        if (!at_all && !own_period_ns)
            continue;
        bool answers = open->sensor->reader == READER_CPU_TIMES
                           ? read_cpu_time(&times, open, &told)
                           : sensor_read(open->sensor, &told) == 0;
        take_step(open, answers, told, now_ns = clock_now_ns());
        period_ns = sooner(period_ns, own_period_ns);
        busy_ns += own_period_ns ? now_ns - before_ns : 0;
    }
    arena_release(&times.arena);
    uint64_t pause_ns = period_ns + growth(period_ns, PAUSE_PER_LOOK * busy_ns);
    set->due_ns = period_ns ? now_ns + sooner(pause_ns, LONGEST_PERIOD_NS) : 0;
}

void sensor_set_look(struct sensor_set *set)
{
    look(set, true);
}

void sensor_set_refresh(struct sensor_set *set)
{
    if (set->due_ns && clock_now_ns() >= set->due_ns)
        look(set, false);
}

static int open_batch(struct arena *arena, struct source_handle *handle,
                      const struct target *target)
{
    struct open_sensor **link = &target->sensors->first;
    if (!(handle->sensor = ARENA_NEW(arena, struct open_sensor, 1)))
        return error_no_memory();
    *handle->sensor = (struct open_sensor){*link, link, handle->batch->sensor, .cpu = target->cpu};
    if (*link)
        (*link)->link = &handle->sensor->next;
    *link = handle->sensor;
    return 0;
}

static int read_batch(const struct source_handle *handle, const struct target *target,
                      uint64_t *reading)
{
    (void)target;
    reading[READING_WANTED] = handle->sensor->wanted_ns;
    reading[READING_RUNNING] = handle->sensor->running_ns;
    reading[READING_VALUES] = handle->sensor->word;
    return 0;
}

static void close_batch(struct source_handle *handle)
{
    struct open_sensor *open = handle->sensor;
    if (open && (*open->link = open->next))
        open->next->link = open->link;
    handle->sensor = NULL;
}

const struct source sensor_source = {.open = open_batch, .read = read_batch, .close = close_batch};
