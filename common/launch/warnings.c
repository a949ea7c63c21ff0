#include "launch/warnings.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "support/error.h"
#include "support/text.h"

/* Idle is a twentieth of the busiest CPU's time; a shorter run than this is not judged. */
enum { IDLE_RATIO = 20, SHORTEST_NS = 20000000 };
enum { LEAST_CROWDED_SAMPLES = 3, CROWDED_RATIO = 10, BUSY_RATIO = 4 };
enum { LEAST_JUDGED_BYTES = 1 << 20, REMOTE_PERCENT = 40 };

struct usage {
    int64_t *ns; /* by OS CPU number */
    int64_t busiest_ns, total_ns;
    int64_t longest_stay_ns; /* of one thread on one CPU */
    struct idset chosen, idle;
};

static int warn(const struct evidence *evidence, const char *kind, const char *text)
{
    struct audit *audit = evidence->audit;
    if (!text)
        return error_no_memory();
    return ARENA_PUSH(evidence->arena, audit->warnings, audit->warning_count, {kind, text});
}

#define WARN(evidence, kind, ...) warn(evidence, kind, arena_printf((evidence)->arena, __VA_ARGS__))

/* "CPU 3" or "CPUs 3-4". */
static const char *name_cpus(struct arena *arena, const struct idset *cpus)
{
    const char *list = idset_text(arena, cpus);
    const char *named =
        list ? arena_printf(arena, "CPU%s %s", idset_count(cpus) > 1 ? "s" : "", list) : NULL;
    return named ? named : "some CPUs";
}

static int add_up(const struct evidence *evidence, struct usage *usage)
{
    usage->ns = ARENA_NEW(evidence->arena, int64_t, ID_LIMIT);
    if (!usage->ns)
        return error_no_memory();
    for (size_t i = 0; i < evidence->stay_count; i++) {
        const struct stay *stay = &evidence->stays[i].stay;
        usage->total_ns += stay->ns;
        usage->longest_stay_ns = MAX(usage->longest_stay_ns, stay->ns);
        usage->ns[stay->cpu] += stay->ns;
        usage->busiest_ns = MAX(usage->busiest_ns, usage->ns[stay->cpu]);
    }
    TRY(idset_add_list(evidence->arena, &usage->chosen, &evidence->audit->cpus));
    IDSET_FOR_EACH (cpu, &usage->chosen)
        if (usage->busiest_ns >= SHORTEST_NS && usage->ns[cpu] < usage->busiest_ns / IDLE_RATIO)
            TRY(idset_add(evidence->arena, &usage->idle, (unsigned)cpu));
    return 0;
}

/*
 * Whether another thread wanted the same CPU in a tenth of the samples. One sample is enough only
 * if the thread ran there for a while. On a loaded host even a helper waits through many samples
 * for its moment of work, so a thread that ran far less than others does not count.
 */
static bool was_crowded(const struct evidence *evidence, const struct usage *usage,
                        const struct stay *stay)
{
    if (stay->ns < MIN(SHORTEST_NS, usage->longest_stay_ns / BUSY_RATIO))
        return false;
    uint64_t least = stay->ns >= SHORTEST_NS ? 1 : LEAST_CROWDED_SAMPLES;
    return stay->crowded_samples >= MAX(least, evidence->samples / CROWDED_RATIO);
}

static int warn_of_sharing(const struct evidence *evidence, const struct usage *usage)
{
    struct idset taken = {0}, shared = {0};
    for (size_t i = 0; i < evidence->stay_count; i++) {
        const struct stay *stay = &evidence->stays[i].stay;
        if (was_crowded(evidence, usage, stay))
            TRY(idset_add(evidence->arena, idset_has(&taken, stay->cpu) ? &shared : &taken,
                          stay->cpu));
    }
    size_t sharers = 0;
    unsigned example[2] = {0};
    for (size_t i = 0; i < evidence->stay_count; i++) {
        const struct thread_stay *entry = &evidence->stays[i];
        if (was_crowded(evidence, usage, &entry->stay) && idset_has(&shared, entry->stay.cpu))
            example[sharers++ % 2] = entry->thread_id;
    }
    const char *cpus = name_cpus(evidence->arena, &shared);
    if (sharers == 2)
        return WARN(evidence, "shared-cpu", "two busy threads (%u and %u) shared %s",
                    MIN(example[0], example[1]), MAX(example[0], example[1]), cpus);
    return sharers ? WARN(evidence, "shared-cpu", "busy threads shared %s", cpus) : 0;
}

/*
 * The skip mask of one process's helpers: threads that idled on a CPU of their own, and were
 * created before a busy one.
 */
static uint64_t helper_mask(const struct audit_thread *threads, size_t count,
                            const struct usage *usage)
{
    uint64_t sleepers = 0, helpers = 0;
    for (const struct audit_thread *thread = threads; thread < threads + count; thread++) {
        if (idset_count(&thread->allowed) != 1 || !thread->number)
            continue;
        if (thread->cpu_ns >= usage->busiest_ns / IDLE_RATIO)
            helpers = sleepers;
        else if (thread->number <= 64 && idset_intersects(&thread->allowed, &usage->idle))
            sleepers |= UINT64_C(1) << (thread->number - 1);
    }
    return helpers;
}

static int warn_of_helpers(const struct evidence *evidence, const struct usage *usage)
{
    const struct audit *audit = evidence->audit;
    if (!placement_is_per_thread(evidence->placement) || !evidence->traced)
        return 0;
    for (size_t first = 0, end = 0; first < audit->thread_count; first = end) {
        while (end < audit->thread_count &&
               audit->threads[end].process == audit->threads[first].process)
            end++;
        uint64_t mask = helper_mask(&audit->threads[first], end - first, usage);
        if (mask)
            return WARN(evidence, "helper-thread",
                        "%s of %s took a CPU and hardly used it; --skip %#" PRIx64
                        " leaves that to the workers",
                        mask & (mask - 1) ? "several threads" : "a thread",
                        audit->threads[first].name, mask | evidence->placement->skip_mask);
    }
    return 0;
}

static int warn_of_strays(const struct evidence *evidence, const struct usage *usage)
{
    const struct audit *audit = evidence->audit;
    struct idset outside = {0};
    for (size_t i = 0; audit->cpus.count && i < audit->thread_count; i++)
        IDSET_FOR_EACH (cpu, &audit->threads[i].allowed)
            if (!idset_has(&usage->chosen, (unsigned)cpu))
                TRY(idset_add(evidence->arena, &outside, (unsigned)cpu));
    if (!idset_count(&outside))
        return 0;
    return WARN(evidence, "outside-list", "the program set masks of its own with %s, not chosen",
                name_cpus(evidence->arena, &outside));
}

/* Which thread used a page is not known, so a node may hold as large a share as its CPUs worked. */
static int warn_of_remote_memory(const struct evidence *evidence, const struct usage *usage)
{
    const struct audit *audit = evidence->audit;
    double bytes = 0, remote = 0;
    for (size_t i = 0; i < audit->node_count; i++)
        bytes += (double)audit->nodes[i].bytes;
    if (bytes < LEAST_JUDGED_BYTES || !usage->total_ns)
        return 0;
    for (size_t i = 0; i < audit->node_count; i++) {
        double work = 0;
        IDSET_FOR_EACH (cpu, &evidence->machine->nodes[i].local_cpus)
            work += (double)usage->ns[cpu] / (double)usage->total_ns;
        remote += 100 * MAX((double)audit->nodes[i].bytes / bytes - work, 0);
    }
    if (remote < REMOTE_PERCENT)
        return 0;
    bool has_policy = evidence->placement->memory_policy != MEMORY_POLICY_DEFAULT;
    return WARN(evidence, "remote-memory",
                "%.0f%% of the memory was remote from the CPUs that did the work%s", remote,
                has_policy ? ""
                           : "; let each thread touch its own data first, or use --interleave");
}

static int warn_of_crash(const struct evidence *evidence)
{
    const struct thread_facts *child = evidence->crashed;
    if (!child)
        return 0;
    const char *name = text_printable(evidence->arena, child->name);
    if (!name)
        return error_no_memory();
    return WARN(evidence, "crashed", "process %u (%s) died of signal %d (%s)", child->process, name,
                child->signal, strsignal(child->signal));
}

int warnings_add_failure(struct arena *arena, struct audit *audit, int status, int signal_number)
{
    static const char caveat[] = "so the audit may lack threads that a whole run has";
    const struct evidence *evidence = &(struct evidence){arena, .audit = audit};
    if (signal_number)
        return WARN(evidence, "failed", "the program died of signal %d (%s), %s", signal_number,
                    strsignal(signal_number), caveat);
    return status ? WARN(evidence, "failed", "the program ended with status %d, %s", status, caveat)
                  : 0;
}

int warnings_add(const struct evidence *evidence)
{
    struct usage usage = {0};
    TRY(add_up(evidence, &usage));
    TRY(warn_of_sharing(evidence, &usage));
    if (idset_count(&usage.idle))
        TRY(WARN(evidence, "idle-cpu", "%s idled, though chosen",
                 name_cpus(evidence->arena, &usage.idle)));
    TRY(warn_of_helpers(evidence, &usage));
    TRY(warn_of_strays(evidence, &usage));
    TRY(warn_of_remote_memory(evidence, &usage));
    TRY(warn_of_crash(evidence));
    if (evidence->traced)
        return 0;
    return warn(evidence, "sampled",
                "ptrace is refused here, so short threads may be missing, times end at the last "
                "sample, and a static program's threads are not placed");
}
