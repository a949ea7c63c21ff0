/* Where the threads ran and their memory lay, and who else wanted their CPUs. */
#include <math.h>
#include <string.h>

#include "analysis/symptoms.h"
#include "launch/audit.h"
#include "support/error.h"

static const double BUSY_SHARE = 0.1, EXCESS = 1.1, FILLED_SHARE = 0.75;
/* Two threads of a core do about 1.3 times the work of one. */
static const double SIBLINGS_LOSS = 0.35;
/* The audit warns from 40% of remote memory on, which takes about half as long again to reach. */
static const double REMOTE_LOSS = 0.4 / 3;

static bool is_busy(const struct symptoms *symptoms, const struct audit_thread *thread)
{
    return (double)thread->cpu_ns / 1e9 >= BUSY_SHARE * symptoms->seconds;
}

/* A CPU that two busy threads of one process were both bound to, or -1. */
static int doubly_bound_cpu(const struct symptoms *symptoms)
{
    const struct audit *audit = symptoms->run->audit;
    for (size_t i = 0; audit && i < audit->thread_count; i++) {
        const struct audit_thread *one = &audit->threads[i];
        if (!is_busy(symptoms, one) || idset_count(&one->allowed) != 1)
            continue;
        for (const struct audit_thread *other = one + 1;
             other < audit->threads + audit->thread_count && other->process == one->process;
             other++)
            if (is_busy(symptoms, other) && idset_count(&other->allowed) == 1 &&
                idset_intersects(&one->allowed, &other->allowed))
                return idset_next(&one->allowed, -1);
    }
    return -1;
}

static int examine_crowding(struct symptoms *symptoms)
{
    double cpus = (double)idset_count(&symptoms->cpus), demand = symptoms->demand;
    double used = symptoms->user + symptoms->system;
    int shared = doubly_bound_cpu(symptoms);
    struct finding finding = {
        "Starved by other work",
        {NOTICE_STARVED,
         false,
         "The threads waited about {waited} s for a CPU and ran for {used} s.",
         {{"waited", symptoms->waited, .decimals = 2}, {"used", used, .decimals = 2}}},
        .next = symptoms->run->rank >= 0
                    ? "Give each rank CPUs of its own, as measure --np does, on an idle node."
                    : "See with top what else runs, and choose free CPUs with -C.",
        .saving = symptoms->waited / fmax(1, demand)};
    /* Extrapolated waiting alone would find too many threads in a starved serial script. */
    if (symptoms->seen_demand > EXCESS * cpus ||
        (demand > EXCESS * cpus && used > FILLED_SHARE * cpus * symptoms->run->seconds)) {
        finding.title = "More threads than CPUs";
        finding.evidence = (struct notice){
            "more-threads-than-cpus",
            false,
            "On average {threads} threads wanted to run, and the number of CPUs was {cpus}.",
            {{"threads", demand, .decimals = 1}, {"cpus", .number = cpus}}};
        finding.next = arena_printf(symptoms->arena,
                                    "Start no more threads than that, as with OMP_NUM_THREADS=%zu.",
                                    (size_t)cpus);
        finding.saving = symptoms->seconds - own_user_seconds(symptoms) / cpus;
        finding.is_fault = true;
    } else if (shared >= 0) {
        finding.title = "Threads share a CPU";
        finding.evidence.code = "shared-cpu";
        finding.evidence.pattern =
            "Two busy threads were bound to CPU {cpu}, and the threads waited {waited} s in all.";
        finding.evidence.figures[1] = (struct figure){"cpu", .number = shared};
        finding.next = "Give each a CPU with -C N:cores; pin --audit shows who binds them.";
    }
    return finding.next ? symptoms_report(symptoms, finding) : error_no_memory();
}

/* What the threads did on one core. */
struct core_use {
    struct idset cpus;
    size_t residents; /* busy threads that kept to it, each on a CPU of its own */
    bool is_used;
};

/* A main thread may be seen anywhere on the list before it is bound. */
static const struct idset *home_of(const struct audit_thread *thread)
{
    bool is_bound = idset_count(&thread->allowed) == 1;
    return is_bound && idset_intersects(&thread->allowed, &thread->seen) ? &thread->allowed
                                                                         : &thread->seen;
}

static int use_of_core(const struct symptoms *symptoms, size_t index, struct core_use *use)
{
    const struct audit *audit = symptoms->run->audit;
    struct idset taken = {0};
    TRY(idset_add_text(symptoms->arena, &use->cpus, symptoms->run->machine.cores[index]));
    for (const struct audit_thread *it = audit->threads; it < audit->threads + audit->thread_count;
         it++) {
        const struct idset *home = home_of(it);
        if (!is_busy(symptoms, it) || !idset_intersects(home, &use->cpus))
            continue;
        use->is_used = true;
        if (idset_count(home) == 1)
            TRY(idset_add(symptoms->arena, &taken, (unsigned)idset_next(home, -1)));
    }
    use->residents = idset_count(&taken);
    return 0;
}

static int are_in_one_socket(const struct symptoms *symptoms, const struct idset *a,
                             const struct idset *b)
{
    const struct machine_summary *machine = &symptoms->run->machine;
    for (size_t i = 0; i < machine->domain_count; i++) {
        struct idset cpus = {0};
        if (machine->domains[i].name[0] != 'S')
            continue;
        TRY(idset_add_text(symptoms->arena, &cpus, machine->domains[i].cpus));
        if (idset_intersects(&cpus, a))
            return idset_intersects(&cpus, b);
    }
    return false;
}

/* A free core tells an accident from a choice. Other ranks may have those outside a rank's CPUs. */
static int examine_siblings(struct symptoms *symptoms, const struct core_use *cores, size_t count)
{
    const struct core_use *shared = cores;
    while (shared < cores + count && shared->residents < 2)
        shared++;
    for (const struct core_use *it = cores; shared < cores + count && it < cores + count; it++) {
        if (it->is_used ||
            (symptoms->run->rank >= 0 && !idset_intersects(&it->cpus, &symptoms->cpus)))
            continue;
        int is_near = are_in_one_socket(symptoms, &shared->cpus, &it->cpus);
        TRY(is_near);
        if (is_near)
            return symptoms_report(
                symptoms,
                (struct finding){
                    "Threads share a core",
                    {"smt-siblings",
                     false,
                     "Busy threads ran on CPUs {shared}, which are one core, while the core of CPU "
                     "{free} was free.",
                     {{"shared", .word = symptoms->run->machine.cores[shared - cores]},
                      {"free", .number = idset_next(&it->cpus, -1)}}},
                    .next = "Take one thread of each core, as with -C S0:cores.",
                    .saving = SIBLINGS_LOSS * symptoms->seconds});
    }
    return 0;
}

/* A program that nobody gave CPUs is not meant to fill the machine, unless it uses OpenMP. */
static int examine_idle_cores(struct symptoms *symptoms, const struct core_use *cores, size_t count)
{
    const struct run *run = symptoms->run;
    double team = symptoms->timings[TIMING_THREADS], offered = 0, busy = 0;
    if (!run->pinned && !(team > 0 && run->rank < 0))
        return 0;
    for (size_t i = 0; i < count; i++)
        offered += idset_intersects(&cores[i].cpus, &symptoms->cpus);
    for (size_t i = 0; i < run->audit->thread_count; i++)
        busy += is_busy(symptoms, &run->audit->threads[i]);
    double threads = fmax(fmax(team, busy), ceil(symptoms->demand / EXCESS));
    const char *next =
        team > 0 ? arena_printf(symptoms->arena, "Set OMP_NUM_THREADS=%zu, or ask for fewer CPUs.",
                                (size_t)offered)
                 : "Start a thread for each core, or ask for fewer CPUs.";
    if (!next)
        return error_no_memory();
    double working = (symptoms->user + symptoms->system) / fmax(1, threads);
    return symptoms_report(
        symptoms,
        (struct finding){"Idle CPUs",
                         {"idle-cpus",
                          false,
                          "The program had {cores} cores and kept {threads} busy at most.",
                          {{"cores", .number = offered}, {"threads", .number = threads}}},
                         .next = next,
                         .saving = working * (1 - threads / offered)});
}

static int examine_memory(struct symptoms *symptoms, const struct audit *audit)
{
    for (size_t i = 0; i < audit->warning_count; i++)
        if (strcmp(audit->warnings[i].kind, "remote-memory") == 0)
            return symptoms_report(
                symptoms, (struct finding){
                              "Remote memory",
                              {"remote-memory",
                               false,
                               "{audit}.",
                               {{"audit", .word = audit->warnings[i].text}}},
                              function_with_most(symptoms, "page_faults"),
                              "Pin with -C, and keep memory near with --membind, or spread it with "
                              "--interleave.",
                              .saving = REMOTE_LOSS * symptoms->user / symptoms->width});
    return 0;
}

int examine_placement(struct symptoms *symptoms)
{
    const struct run *run = symptoms->run;
    if (symptoms->is_crowded)
        TRY(examine_crowding(symptoms));
    if (!run->audit)
        return 0;
    struct core_use *cores = ARENA_NEW(symptoms->arena, struct core_use, run->machine.core_count);
    if (!cores)
        return error_no_memory();
    for (size_t i = 0; i < run->machine.core_count; i++)
        TRY(use_of_core(symptoms, i, &cores[i]));
    TRY(examine_siblings(symptoms, cores, run->machine.core_count));
    TRY(examine_idle_cores(symptoms, cores, run->machine.core_count));
    return examine_memory(symptoms, run->audit);
}
