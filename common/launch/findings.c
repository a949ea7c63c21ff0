#include "launch/findings.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "launch/warnings.h"
#include "support/error.h"
#include "support/text.h"

/* Other signals are ordinary ways to end a child. */
static bool is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT;
}

static int add_thread(struct evidence *evidence, const struct thread_facts *facts)
{
    struct audit *audit = evidence->audit;
    struct audit_thread *thread =
        ARENA_APPEND(evidence->arena, audit->threads, audit->thread_count);
    if (!thread)
        return error_no_memory();
    if (!evidence->crashed && !facts->number && is_crash(facts->signal))
        evidence->crashed = facts;
    *thread = (struct audit_thread){.process = facts->process,
                                    .id = facts->id,
                                    .number = facts->number,
                                    .name = text_printable(evidence->arena, facts->name),
                                    .cpu_ns = facts->cpu_ns,
                                    .migrations = facts->migrations};
    return thread->name ? 0 : error_no_memory();
}

static int add_stay(struct evidence *evidence, struct audit_thread *thread, const struct stay *stay)
{
    TRY(ARENA_PUSH(evidence->arena, evidence->stays, evidence->stay_count,
                   (struct thread_stay){thread->id, *stay}));
    return idset_add(evidence->arena, &thread->seen, stay->cpu);
}

static int add_pages(struct evidence *evidence, const struct node_pages *pages)
{
    const struct cw_machine *machine = evidence->machine;
    struct audit *audit = evidence->audit;
    if (!audit->nodes) {
        audit->nodes = ARENA_NEW(evidence->arena, struct audit_node, machine->node_count);
        if (!audit->nodes)
            return error_no_memory();
        audit->node_count = machine->node_count;
    }
    for (unsigned i = 0; i < machine->node_count; i++) {
        audit->nodes[i].number = i;
        if (machine->nodes[i].os_index == pages->os_index) {
            audit->nodes[i].pages += pages->pages;
            audit->nodes[i].bytes += pages->bytes;
        }
    }
    return 0;
}

static int add(struct evidence *evidence, const struct observation *seen)
{
    struct audit *audit = evidence->audit;
    if (seen->kind == OBSERVED_THREAD)
        return add_thread(evidence, &seen->thread);
    if (!audit->thread_count)
        return 0;
    struct audit_thread *thread = &audit->threads[audit->thread_count - 1];
    switch (seen->kind) {
    case OBSERVED_ALLOWED:
        for (unsigned cpu = seen->allowed.first; cpu <= seen->allowed.last; cpu++)
            TRY(idset_add(evidence->arena, &thread->allowed, cpu));
        return 0;
    case OBSERVED_STAY:
        return add_stay(evidence, thread, &seen->stay);
    case OBSERVED_PAGES:
        return add_pages(evidence, &seen->pages);
    default:
        evidence->samples = seen->end.samples;
        evidence->traced = seen->end.traced;
        return 0;
    }
}

static int by_creation(const void *left, const void *right)
{
    const struct audit_thread *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return ORDER_OF(a->number, b->number);
}

int findings_from_observations(const struct observation *observations, size_t count,
                               const struct cw_machine *machine, const struct placement *placement,
                               struct arena *arena, struct audit **audit)
{
    if (!count || observations[count - 1].kind != OBSERVED_END)
        return error_set(EIO, "the audit is incomplete: its process was killed");
    const struct cpu_list *cpus = &placement->cpus;
    struct audit *made = ARENA_NEW(arena, struct audit, 1);
    if (!made || !(made->cpus.cpus = arena_copy(arena, cpus->cpus, cpus->count, sizeof(unsigned))))
        return error_no_memory();
    made->cpus.count = cpus->count;
    struct evidence evidence = {arena, machine, placement, .audit = made};
    for (size_t i = 0; i < count; i++)
        TRY(add(&evidence, &observations[i]));
    if (made->thread_count)
        qsort(made->threads, made->thread_count, sizeof *made->threads, by_creation);
    for (size_t i = 0; i < made->node_count; i++)
        for (size_t t = 0; t < made->thread_count; t++)
            made->nodes[i].local |=
                idset_intersects(&made->threads[t].seen, &machine->nodes[i].local_cpus);
    TRY(warnings_add(&evidence));
    *audit = made;
    return 0;
}

int findings_from_log(int log, const struct cw_machine *machine, const struct placement *placement,
                      struct arena *arena, struct audit **audit)
{
    size_t size = (size_t)lseek(log, 0, SEEK_END);
    void *observations = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, log, 0) : NULL;
    if (observations == MAP_FAILED)
        return error_from_errno("cannot read the audit");
    int result = findings_from_observations(observations, size / sizeof(struct observation),
                                            machine, placement, arena, audit);
    if (size)
        munmap(observations, size);
    return result;
}
