#include "doctor/checks.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>

#include "cli/message.h"
#include "counting/prepare.h"
#include "events/inventory.h"
#include "sources/perf.h"

/* A large group with its time base. */
enum { DESCRIPTORS_PER_CPU = 16 };

static bool find_gap(struct examination *examination, const char *id, const char *title,
                     struct gap gap)
{
    or_die(gap_keep(&lasting, &gap));
    *APPEND(examination->findings, examination->finding_count) = (struct diagnosis){
        id, title, gap.status ? VERDICT_NO : VERDICT_YES, gap.reason, gap.remedy};
    return !gap.status;
}

/* For what works in any case. `cause` is what limits it, or NULL. */
static void find_limit(struct examination *examination, const char *id, const char *title,
                       const char *cause, const char *remedy)
{
    *APPEND(examination->findings, examination->finding_count) = (struct diagnosis){
        id, title, cause ? VERDICT_LIMITED : VERDICT_YES, cause, cause ? remedy : NULL};
}

static struct gap try_software(bool kernel, struct target target)
{
    struct counter counter = {.type = PERF_TYPE_SOFTWARE,
                              .config = PERF_COUNT_SW_TASK_CLOCK,
                              .user = true,
                              .kernel = kernel};
    struct batch batch = {
        .kind = BATCH_SOFTWARE, .pmu = "software", .counters = &counter, .counter_count = 1};
    int descriptor, error = perf_open(&batch, &target, &descriptor, NULL);
    descriptors_close(&descriptor, 1);
    return error < 0 ? batch_gap(&lasting, error, &batch, &target) : (struct gap){0};
}

static void check_modes(struct examination *examination)
{
    struct target own = {.task = CALLING_THREAD, .cpu = ANY_CPU};
    struct target whole = {.task = ALL_TASKS, .cpu = sched_getcpu()};
    find_gap(examination, "own-programs", "Your own programs", try_software(false, own));
    find_gap(examination, "kernel-mode", "Kernel mode (--kernel)", try_software(true, own));
    find_gap(examination, "whole-cpus", "Whole CPUs (--system, -S)", try_software(false, whole));
}

/* Plans and probes as a run would, so the answer cannot differ from a run's. */
static bool check_quantity(struct examination *examination, const char *id, const char *title,
                           const char *name)
{
    const struct plan *plan;
    or_die(plan_prepare(examination->catalog,
                        &(struct plan_request){.quantities = &name, .quantity_count = 1}, 0,
                        &plan));
    const struct group *group = &plan->groups[plan->group_count - 1];
    struct gap gap = metric_gap(group, &group->metrics[group_find_metric(group, name)]);
    bool works = find_gap(examination, id, title, gap);
    plan_free(plan);
    return works;
}

static void check_core_limits(struct examination *examination)
{
    struct cpu_description cpu;
    or_die(inventory_cpu(examination->catalog, &lasting, &cpu));
    const char *cause = "no CPU file knows this model, so groups use the kernel's generic events";
    find_limit(examination, "cpu-events", "Events of this CPU model", cpu.file ? NULL : cause,
               "Add a CPU file in a folder that COREWISE_PATH names.");
    cause = "the NMI watchdog holds one counter, so the largest groups are multiplexed";
    find_limit(examination, "all-counters", "All counters of a core", cpu.watchdog ? cause : NULL,
               "Free it with: sudo sysctl kernel.nmi_watchdog=0");
}

static void check_descriptors(struct examination *examination)
{
    size_t needed = DESCRIPTORS_PER_CPU * (idset_count(&examination->machine->allowed) + 1);
    rlim_t limit = descriptor_limit_raise()->rlim_max;
    const char *cause =
        PHRASE("the hard limit on open files is %llu, and a large group on every CPU takes %zu",
               (unsigned long long)limit, needed);
    find_limit(examination, "descriptors", "Large groups on all CPUs",
               limit < needed ? cause : NULL,
               "Raise 'nofile' in /etc/security/limits.conf, or use --totals.");
}

void examine(struct examination *examination)
{
    examination->access = access_read();
    check_modes(examination);
    if (check_quantity(examination, "core-counters", "Core counters (CPI, ...)", "instructions"))
        check_core_limits(examination);
    check_quantity(examination, "memory-traffic", "Memory traffic (MEM)", "dram_bytes");
    check_quantity(examination, "energy", "Energy (ENERGY)", "package_joules");
    check_descriptors(examination);
}
