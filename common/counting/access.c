#include "counting/access.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/machine.h"
#include "support/file.h"

static bool in_first_user_namespace(void)
{
    char map[128];
    return !file_read_value("/proc/self/uid_map", map, sizeof map) || strstr(map, "4294967295");
}

static bool has_capability(unsigned capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability)) &&
           in_first_user_namespace();
}

/* A core PMU is named cpu, or lists its CPUs. */
static bool has_core_pmu(void)
{
    struct arena arena = {0};
    const char **names = NULL;
    size_t count = 0;
    bool found = false;
    file_list(&arena, PMU_FOLDER, &names, &count);
    for (size_t i = 0; i < count && !found; i++) {
        const char *cpus = arena_printf(&arena, PMU_FOLDER "/%s/cpus", names[i]);
        found = strcmp(names[i], "cpu") == 0 || (cpus && access(cpus, F_OK) == 0);
    }
    arena_release(&arena);
    return found;
}

struct access access_read(void)
{
    long long paranoid = 0;
    bool has_perf = file_read_integer("/proc/sys/kernel/perf_event_paranoid", &paranoid);
    return (struct access){
        .has_perf = has_perf,
        .paranoid = (int)paranoid,
        .perfmon = has_capability(CAP_PERFMON),
        .admin = has_capability(CAP_SYS_ADMIN),
        .filtered = prctl(PR_GET_SECCOMP) > 0,
        .in_slurm_job = secure_getenv("SLURM_JOB_ID"),
        .has_core_pmu = has_core_pmu(),
        .virtual_machine = machine_is_virtual(),
    };
}

struct refusal refusal_of(int error, const struct batch *batch, const struct target *target)
{
    struct refusal refusal = {error, batch->kind, batch->pmu, PRIVILEGE_OWN_TASKS,
                              .is_breakpoint = batch->counter_count == 1 &&
                                               batch->counters->type == PERF_TYPE_BREAKPOINT};
    for (size_t i = 0; i < batch->counter_count; i++)
        if (batch->counters[i].kernel)
            refusal.needed = PRIVILEGE_KERNEL_MODE;
    if (batch->kind == BATCH_SHARED || target->task == ALL_TASKS)
        refusal.needed = PRIVILEGE_CPU_WIDE;
    else
        refusal.other_process = target->task > 0;
    return refusal;
}

static bool level_forbids(const struct access *access, enum privilege needed)
{
    if (access->admin)
        return false;
    /* The levels above 2 are Debian's and Ubuntu's, and know nothing of CAP_PERFMON. */
    return access->paranoid > (access->perfmon ? PRIVILEGE_OWN_TASKS : (int)needed);
}

static struct gap level_gap(struct arena *arena, const struct access *access, enum privilege needed)
{
    const char *forbidden = access->paranoid > PRIVILEGE_OWN_TASKS ? "all counting"
                            : needed == PRIVILEGE_KERNEL_MODE
                                ? "counting in kernel mode"
                                : "counting whole CPUs and shared units";
    return (struct gap){
        CW_STATUS_DENIED,
        arena_printf(arena, "kernel.perf_event_paranoid is %d, which forbids %s", access->paranoid,
                     forbidden),
        arena_printf(arena,
                     access->in_slurm_job
                         ? "Submit the job with your site's option for hardware counters (often a "
                           "--constraint), or ask for kernel.perf_event_paranoid=%d in jobs."
                         : "Allow it with: sudo sysctl kernel.perf_event_paranoid=%d",
                     access->perfmon ? PRIVILEGE_OWN_TASKS : needed),
    };
}

static struct gap filter_gap(void)
{
    return (struct gap){CW_STATUS_DENIED, "a seccomp filter blocks perf_event_open",
                        "Start the container with --cap-add PERFMON, or with a seccomp profile "
                        "that allows perf_event_open."};
}

static struct gap permission_gap(struct arena *arena, const struct access *access,
                                 const struct refusal *refusal)
{
    /* The kernel's own checks answer EACCES; container runtimes' filters answer EPERM. */
    if (refusal->error == -EPERM && access->filtered)
        return filter_gap();
    if (level_forbids(access, refusal->needed))
        return level_gap(arena, access, refusal->needed);
    if (refusal->other_process)
        return (struct gap){CW_STATUS_DENIED, "the process is another user's, or is privileged",
                            "Measure as its owner, or with CAP_PERFMON."};
    if (!access->admin && level_forbids(access, PRIVILEGE_CPU_WIDE) && refusal->kind == BATCH_CORE)
        return level_gap(arena, access, PRIVILEGE_CPU_WIDE); /* such as Intel's any-thread bit */
    if (access->filtered)
        return filter_gap();
    return (struct gap){CW_STATUS_DENIED, "a security policy forbids perf_event_open",
                        "Look for an SELinux or AppArmor denial in the system's log."};
}

static struct gap absence_gap(struct arena *arena, const struct access *access,
                              const struct refusal *refusal)
{
    if (refusal->is_breakpoint)
        return (struct gap){CW_STATUS_UNSUPPORTED, "the CPU cannot watch this access",
                            "Give a length of 1, 2, 4 or 8 that divides the address, and w, rw or "
                            "x; x86 cannot watch reads alone."};
    if (refusal->kind != BATCH_CORE || access->has_core_pmu)
        return (struct gap){
            CW_STATUS_UNSUPPORTED,
            arena_printf(arena, "the kernel's %s PMU does not accept this event", refusal->pmu),
            "'measure -e' lists the events of this machine."};
    if (access->virtual_machine)
        return (struct gap){CW_STATUS_UNSUPPORTED, "this virtual machine has no PMU",
                            "Turn on the hypervisor's virtual PMU, or measure on bare metal."};
    return (struct gap){CW_STATUS_UNSUPPORTED, "the kernel has no PMU driver for this CPU",
                        "Use a newer kernel, or in a virtual machine turn on the virtual PMU."};
}

const struct gap *fixed_gap(int error)
{
    static const struct {
        int error;
        struct gap gap;
    } known[] = {
        {EMFILE,
         {CW_STATUS_NOT_COUNTED, "the limit on open files is too low",
          "Each event takes one for each CPU: raise 'ulimit -Hn', or count fewer events or CPUs."}},
        {EBUSY,
         {CW_STATUS_NOT_COUNTED, "another program has the PMU to itself",
          "Stop the other profiler or monitor."}},
        {ENXIO,
         {CW_STATUS_UNSUPPORTED, "the kernel cannot reach the extra register that this event needs",
          "Virtual machines hide the off-core, latency and front-end registers; measure on bare "
          "metal."}},
        {ENOSPC,
         {CW_STATUS_NOT_COUNTED, "no counter or debug register was free for it",
          "Ask for fewer pinned events (:D) or breakpoints."}},
        {ENODEV, {CW_STATUS_NOT_COUNTED, "a CPU went offline", NULL}},
        {EBADF,
         {CW_STATUS_NOT_COUNTED, "the program closed the counters' descriptors",
          "Let it close only its own, as closefrom() and close_range() do not."}},
        {ENODATA, {CW_STATUS_UNSUPPORTED, "/proc does not show this account of the program", NULL}},
        {ESRCH, {CW_STATUS_NOT_COUNTED, "the thread had ended", NULL}},
    };
    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i].error == (error == -ENFILE ? EMFILE : -error))
            return &known[i].gap;
    return NULL;
}

static struct gap choose_gap(struct arena *arena, const struct access *access,
                             const struct refusal *refusal)
{
    const struct gap *fixed = fixed_gap(refusal->error);
    if (fixed)
        return *fixed;
    switch (-refusal->error) {
    case EACCES:
    case EPERM:
        return permission_gap(arena, access, refusal);
    case ENOSYS:
        if (access->filtered && access->has_perf)
            return filter_gap();
        return (struct gap){CW_STATUS_UNSUPPORTED, "this kernel has no perf_event",
                            "Use a kernel built with CONFIG_PERF_EVENTS, outside any sandbox."};
    case ENOENT:
    case EINVAL:
    case E2BIG:
    case EOPNOTSUPP:
        return absence_gap(arena, access, refusal);
    default:
        return (struct gap){
            CW_STATUS_NOT_COUNTED,
            arena_printf(arena, "perf_event_open failed: %s", strerror(-refusal->error)), NULL};
    }
}

struct gap refusal_explain(struct arena *arena, const struct access *access,
                           const struct refusal *refusal)
{
    struct gap gap = choose_gap(arena, access, refusal);
    if (!gap.reason)
        gap.reason = "out of memory";
    return gap;
}

struct gap batch_gap(struct arena *arena, int error, const struct batch *batch,
                     const struct target *target)
{
    struct access access = access_read();
    struct refusal refusal = refusal_of(error, batch, target);
    return refusal_explain(arena, &access, &refusal);
}
