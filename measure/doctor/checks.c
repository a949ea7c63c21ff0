#include "doctor/checks.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>

#include "cli/message.h"
#include "counting/prepare.h"
#include "events/inventory.h"
#include "report/words.h"
#include "sources/perf.h"
#include "support/file.h"

/* A large group with its time base. */
enum { DESCRIPTORS_PER_CPU = 16 };

static void find(struct examination *examination, struct finding finding)
{
    *(struct finding *)allocated(ARENA_APPEND(&examination->arena, examination->findings,
                                              examination->finding_count)) = finding;
}

static bool find_gap(struct examination *examination, const char *id, const char *title,
                     struct gap gap)
{
    struct arena *arena = &examination->arena;
    find(examination, (struct finding){id, title, gap.status ? VERDICT_NO : VERDICT_YES,
                                       gap.reason ? format_text(arena, "%s", gap.reason) : NULL,
                                       gap.remedy ? format_text(arena, "%s", gap.remedy) : NULL});
    return !gap.status;
}

static struct gap try_software(struct examination *examination, bool kernel, struct target target)
{
    struct counter counter = {.type = PERF_TYPE_SOFTWARE,
                              .config = PERF_COUNT_SW_TASK_CLOCK,
                              .user = true,
                              .kernel = kernel};
    struct batch batch = {
        .kind = BATCH_SOFTWARE, .pmu = "software", .counters = &counter, .counter_count = 1};
    int descriptor, error = perf_open(&batch, &target, &descriptor, NULL);
    descriptors_close(&descriptor, 1);
    return error < 0 ? batch_gap(&examination->arena, error, &batch, &target) : (struct gap){0};
}

static void check_modes(struct examination *examination)
{
    struct target own = {.task = CALLING_THREAD, .cpu = ANY_CPU};
    struct target whole = {.task = ALL_TASKS, .cpu = sched_getcpu()};
    find_gap(examination, "own-programs", "Your own programs",
             try_software(examination, false, own));
    find_gap(examination, "kernel-mode", "Kernel mode (--kernel)",
             try_software(examination, true, own));
    find_gap(examination, "whole-cpus", "Whole CPUs (--system, -S)",
             try_software(examination, false, whole));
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

static void check_cpu_file(struct examination *examination)
{
    struct finding finding = {"cpu-events", "Events of this CPU model", VERDICT_YES, NULL, NULL};
    struct cpu_description cpu;
    or_die(inventory_cpu(examination->catalog, &examination->arena, &cpu));
    if (!cpu.file) {
        finding.verdict = VERDICT_LIMITED;
        finding.cause = "no CPU file knows this model, so groups use the kernel's generic events";
        finding.remedy = "Add a CPU file in a folder that COREWISE_PATH names.";
    }
    find(examination, finding);
}

static void check_watchdog(struct examination *examination)
{
    struct finding finding = {"all-counters", "All counters of a core", VERDICT_YES, NULL, NULL};
    long long on;
    if (file_read_integer("/proc/sys/kernel/nmi_watchdog", &on) && on) {
        finding.verdict = VERDICT_LIMITED;
        finding.cause = "the NMI watchdog holds one counter, so the largest groups are multiplexed";
        finding.remedy = "Free it with: sudo sysctl kernel.nmi_watchdog=0";
    }
    find(examination, finding);
}

static void check_descriptors(struct examination *examination)
{
    struct finding finding = {"descriptors", "Large groups on all CPUs", VERDICT_YES, NULL, NULL};
    size_t needed = DESCRIPTORS_PER_CPU * (idset_count(&examination->machine->allowed) + 1);
    rlim_t limit = descriptor_limit_raise()->rlim_max;
    if (limit < needed) {
        finding.verdict = VERDICT_LIMITED;
        finding.cause = format_text(
            &examination->arena,
            "the hard limit on open files is %llu, and a large group on every CPU takes %zu",
            (unsigned long long)limit, needed);
        finding.remedy = "Raise 'nofile' in /etc/security/limits.conf, or use --totals.";
    }
    find(examination, finding);
}

void examine(struct examination *examination)
{
    examination->access = access_read();
    check_modes(examination);
    if (check_quantity(examination, "core-counters", "Core counters (CPI, ...)", "instructions")) {
        check_cpu_file(examination);
        check_watchdog(examination);
    }
    check_quantity(examination, "memory-traffic", "Memory traffic (MEM)", "dram_bytes");
    check_quantity(examination, "energy", "Energy (ENERGY)", "package_joules");
    check_descriptors(examination);
}
