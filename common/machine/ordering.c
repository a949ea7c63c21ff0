#include "machine/ordering.h"

#include "support/error.h"

int order_cores_first(const struct cw_machine *machine, struct arena *arena,
                      const struct cpu_list *compact, struct cpu_list *ordered)
{
    size_t count = compact->count;
    unsigned *ranks = ARENA_NEW(arena, unsigned, count);
    unsigned *starts = ARENA_NEW(arena, unsigned, count + 1);
    *ordered = (struct cpu_list){ARENA_NEW(arena, unsigned, count), count};
    if (!ranks || !starts || !ordered->cpus)
        return error_no_memory();
    /* A counting sort by each thread's rank on its core. */
    for (size_t i = 0, previous_core = NO_INDEX; i < count; i++) {
        unsigned core = machine_cpu(machine, compact->cpus[i])->core;
        ranks[i] = i && core == previous_core ? ranks[i - 1] + 1 : 0;
        starts[ranks[i] + 1]++;
        previous_core = core;
    }
    for (size_t rank = 1; rank < count; rank++)
        starts[rank] += starts[rank - 1];
    for (size_t i = 0; i < count; i++)
        ordered->cpus[starts[ranks[i]]++] = compact->cpus[i];
    return 0;
}

/* A domain that still has CPUs to give. */
struct hand {
    const struct domain *domain;
    size_t next; /* in the order that the domain is dealt from */
};

struct deal {
    const struct cw_machine *machine;
    enum dealing dealing;
    const struct domain **owners; /* for each of machine->cpus, who was dealt it */
};

static const struct domain **owner_of(const struct deal *deal, unsigned cpu)
{
    return &deal->owners[machine_cpu(deal->machine, cpu) - deal->machine->cpus];
}

static bool take_next(const struct deal *deal, struct hand *hand, unsigned *cpu)
{
    const struct cpu_list *order =
        deal->dealing == DEAL_BALANCED ? &hand->domain->allowed : &hand->domain->cores_first;
    while (hand->next < order->count) {
        *cpu = order->cpus[hand->next++];
        if (!*owner_of(deal, *cpu)) {
            *owner_of(deal, *cpu) = hand->domain;
            return true;
        }
    }
    return false;
}

static void list_by_domain(const struct deal *deal, struct domain_span domains,
                           struct cpu_list *dealt)
{
    size_t listed = 0;
    for (const struct domain *domain = domains.first; listed < dealt->count; domain++)
        for (size_t i = 0; i < domain->allowed.count && listed < dealt->count; i++)
            if (*owner_of(deal, domain->allowed.cpus[i]) == domain)
                dealt->cpus[listed++] = domain->allowed.cpus[i];
}

int order_dealt(const struct cw_machine *machine, struct arena *arena, struct domain_span domains,
                enum dealing dealing, size_t count, struct cpu_list *dealt)
{
    struct deal deal = {machine, dealing,
                        ARENA_NEW(arena, const struct domain *, machine->cpu_count)};
    struct hand *hands = ARENA_NEW(arena, struct hand, domains.count);
    *dealt = (struct cpu_list){.cpus = ARENA_NEW(arena, unsigned, machine->cpu_count)};
    if (!deal.owners || !hands || !dealt->cpus)
        return error_no_memory();
    for (size_t i = 0; i < domains.count; i++)
        hands[i].domain = &domains.first[i];
    for (size_t playing = domains.count; playing;) {
        size_t staying = 0;
        unsigned cpu;
        for (size_t i = 0; i < playing && dealt->count < count; i++) {
            if (take_next(&deal, &hands[i], &cpu)) {
                dealt->cpus[dealt->count++] = cpu;
                hands[staying++] = hands[i];
            }
        }
        playing = staying;
    }
    if (dealing != DEAL_SCATTER)
        list_by_domain(&deal, domains, dealt);
    return 0;
}
