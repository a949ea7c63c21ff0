/*
 * Preloaded, plays the drivers of the PMUs that tests/lab/standin.py describes in $STANDIN/rules:
 * refuses what they would, opens a software event in place of the rest, and logs every attempt.
 *
 * A rule is "PMU TYPE KIND KEY VALUE":
 *   pmu      KEY counters; VALUE is 1 for a shared unit
 *   held     KEY of them are taken: a group that needs them opens, and cannot be switched on
 *   error    every event fails with errno KEY
 *   host     an event fails unless it leaves out guests, as on Apple's CPUs
 *   cpu      an event for CPU KEY is counted on CPU VALUE
 *   generic  the generic event KEY has the raw code VALUE
 * The other kinds are traits of the events for which config & KEY == VALUE:
 *   faults   counts page faults          fixed    has a counter of its own
 *   paired   takes two counters          narrow   fits only the first four counters
 *   slots    may lead top-down events    topdown  needs such a leader, and no counter
 *   valid    exists, on a PMU that knows only the events listed so
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "work.h"

enum { MOST_RULES = 1 << 15, MOST_DESCRIPTORS = 1 << 16, NARROW_COUNTERS = 4 };

struct rule {
    char pmu[32], kind[8];
    uint32_t type;
    uint64_t key, value;
};

struct request {
    struct perf_event_attr attr;
    int pid, cpu, leader;
    const struct rule *pmu; /* NULL for the kernel's own, and for an unknown type */
    uint64_t code;          /* the raw config, of a generic event too */
};

struct group {
    const struct rule *pmu;
    unsigned counters, narrow_counters;
    uint64_t fixed_taken;
    bool led_by_slots;
    int asked_cpu, cpu;
};

static struct rule rules[MOST_RULES];
static size_t rule_count;
static struct group groups[MOST_DESCRIPTORS]; /* by the leader's descriptor */
static char log_path[PATH_MAX];

static void load_rules(void)
{
    char path[PATH_MAX];
    snprintf(log_path, sizeof log_path, "%s/opens", getenv("STANDIN"));
    snprintf(path, sizeof path, "%s/rules", getenv("STANDIN"));
    FILE *file = fopen(path, "re");
    if (!file)
        give_up(path);
    for (struct rule *rule = rules; rule_count < MOST_RULES; rule++, rule_count++)
        if (fscanf(file, "%31s %" SCNu32 " %7s %" SCNx64 " %" SCNx64, rule->pmu, &rule->type,
                   rule->kind, &rule->key, &rule->value) != 5)
            break;
    fclose(file);
}

static const struct rule *next_rule(const struct rule *after, uint32_t type, const char *kind)
{
    for (const struct rule *rule = after ? after + 1 : rules; rule < rules + rule_count; rule++)
        if (rule->type == type && strcmp(rule->kind, kind) == 0)
            return rule;
    return NULL;
}

static const struct rule *look_up(const struct rule *pmu, const char *kind, uint64_t key)
{
    const struct rule *rule = next_rule(pmu, pmu->type, kind);
    while (rule && rule->key != key)
        rule = next_rule(rule, pmu->type, kind);
    return rule;
}

static const struct rule *trait(const struct request *request, const char *kind)
{
    const struct rule *rule = next_rule(request->pmu, request->pmu->type, kind);
    while (rule && (request->code & rule->key) != rule->value)
        rule = next_rule(rule, rule->type, kind);
    return rule;
}

static int find_event(struct request *request)
{
    uint32_t type = request->attr.type;
    uint64_t config = request->attr.config;
    bool generic = type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
    uint32_t generic_pmu = config >> 32 ? (uint32_t)(config >> 32) : PERF_TYPE_RAW;
    request->pmu = next_rule(NULL, generic ? generic_pmu : type, "pmu");
    if (!request->pmu)
        return ENOENT;
    request->code = config;
    if (type == PERF_TYPE_HARDWARE) {
        const struct rule *raw = look_up(request->pmu, "generic", (uint32_t)config);
        if (!raw)
            return ENOENT;
        request->code = raw->value;
    }
    const struct rule *error = next_rule(request->pmu, request->pmu->type, "error");
    if (error)
        return (int)error->key;
    if (next_rule(request->pmu, request->pmu->type, "host") && !request->attr.exclude_guest)
        return EOPNOTSUPP;
    bool only_listed = next_rule(request->pmu, request->pmu->type, "valid");
    return only_listed && !trait(request, "valid") ? EINVAL : 0;
}

static bool suits_a_shared_unit(const struct request *request)
{
    const struct perf_event_attr *attr = &request->attr;
    return request->pid == -1 && request->cpu >= 0 && !attr->sample_period &&
           !(attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
             attr->exclude_host || attr->exclude_guest);
}

static bool take_counters(const struct request *request, struct group *group)
{
    if (trait(request, "topdown"))
        return group->led_by_slots && !request->attr.config1;
    const struct rule *fixed = trait(request, "fixed");
    uint64_t bit = fixed ? UINT64_C(1) << (fixed - request->pmu) : 0;
    if (bit & ~group->fixed_taken) {
        group->fixed_taken |= bit;
        return true;
    }
    group->counters += trait(request, "paired") ? 2 : 1;
    group->narrow_counters += trait(request, "narrow") ? 1 : 0;
    return group->counters <= request->pmu->key && group->narrow_counters <= NARROW_COUNTERS;
}

/* Returns the errno with which the driver would refuse the event, or adds it to the group. */
static int admit(struct request *request, struct group *group)
{
    int error = find_event(request);
    if (error)
        return error;
    if (request->pmu->value && !suits_a_shared_unit(request))
        return EINVAL;
    const struct rule *cpu = look_up(request->pmu, "cpu", (uint64_t)request->cpu);
    if (!cpu)
        return ENOENT;
    if (request->leader < 0) {
        group->cpu = (int)cpu->value;
        group->led_by_slots = trait(request, "slots");
    }
    if (group->pmu && group->pmu != request->pmu)
        return EINVAL;
    group->pmu = request->pmu;
    return take_counters(request, group) ? 0 : EINVAL;
}

static void log_open(const struct request *request, long descriptor, int error)
{
    const struct perf_event_attr *attr = &request->attr;
    const char *unplayed = attr->type == PERF_TYPE_SOFTWARE ? "software" : "";
    char line[512];
    int length = snprintf(
        line, sizeof line,
        "{\"pmu\": \"%s\", \"type\": %u, \"config\": %llu, \"config1\": %llu, \"pid\": %d, "
        "\"cpu\": %d, \"leader\": %d, \"inherit\": %d, \"exclude_user\": %d, "
        "\"exclude_kernel\": %d, \"exclude_hv\": %d, \"exclude_idle\": %d, \"exclude_host\": %d, "
        "\"exclude_guest\": %d, \"pinned\": %d, \"exclusive\": %d, \"fd\": %ld, \"errno\": %d}\n",
        request->pmu ? request->pmu->pmu : unplayed, attr->type, attr->config, attr->config1,
        request->pid, request->cpu, request->leader, attr->inherit, attr->exclude_user,
        attr->exclude_kernel, attr->exclude_hv, attr->exclude_idle, attr->exclude_host,
        attr->exclude_guest, attr->pinned, attr->exclusive, descriptor, error);
    /* The test may have left no descriptor for the log. */
    int log = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log >= 0 && (write(log, line, (size_t)length) != length || close(log)))
        give_up(log_path);
}

typedef long (*syscall_function)(long, ...);

static long open_event(syscall_function real, struct request *request, long flags)
{
    struct group group = {.asked_cpu = request->cpu, .cpu = request->cpu};
    if (request->leader >= 0)
        group = groups[request->leader % MOST_DESCRIPTORS];
    struct perf_event_attr attr = request->attr;
    attr.size = sizeof attr;
    int error = request->cpu == group.asked_cpu ? 0 : EINVAL;
    if (!error && attr.type != PERF_TYPE_SOFTWARE && !(error = admit(request, &group))) {
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = trait(request, "faults") ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_DUMMY;
    }
    long descriptor = -1;
    if (!error) {
        descriptor =
            real(SYS_perf_event_open, &attr, request->pid, group.cpu, request->leader, flags);
        error = descriptor < 0 ? errno : 0;
    }
    if (!error)
        groups[(request->leader >= 0 ? request->leader : descriptor) % MOST_DESCRIPTORS] = group;
    log_open(request, descriptor, error);
    errno = error;
    return descriptor;
}

static bool never_runs(const struct group *group)
{
    const struct rule *held = group->pmu ? next_rule(group->pmu, group->pmu->type, "held") : NULL;
    return held && group->counters + held->key > group->pmu->key;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int ioctl(int descriptor, unsigned long command, ...)
{
    va_list list;
    va_start(list, command);
    void *argument = va_arg(list, void *);
    va_end(list);
    if (command == PERF_EVENT_IOC_ENABLE &&
        never_runs(&groups[(unsigned)descriptor % MOST_DESCRIPTORS]))
        return 0;
    return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(descriptor, command,
                                                                         argument);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved
long syscall(long number, ...)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    syscall_function real = (syscall_function)dlsym(RTLD_NEXT, "syscall");
    va_list list;
    va_start(list, number);
    const void *first = va_arg(list, const void *);
    long rest[5];
    for (size_t i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_perf_event_open)
        return real(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);

    pthread_once(&loaded, load_rules);
    struct request request = {.pid = (int)rest[0], .cpu = (int)rest[1], .leader = (int)rest[2]};
    size_t size = ((const struct perf_event_attr *)first)->size;
    memcpy(&request.attr, first, MIN(size ? size : PERF_ATTR_SIZE_VER0, sizeof request.attr));
    return open_event(real, &request, rest[3]);
}
