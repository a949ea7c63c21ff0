#include "analysis/clash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "launch/audit.h"
#include "support/error.h"

/* A thread is busy if it ran at least this part of the time of its rank's busiest. */
enum { BUSY_RATIO = 4 };

/* A CPU to which a busy thread of a rank was bound. */
struct cpu_claim {
    const struct run *run;
    unsigned cpu;
};

struct cpu_claims {
    struct cpu_claim *items;
    size_t count;
};

static int add_claims(struct arena *arena, const struct run *run, struct cpu_claims *claims)
{
    const struct audit *audit = run->audit;
    int64_t busiest_ns = 0;
    for (size_t i = 0; i < audit->thread_count; i++)
        busiest_ns = MAX(busiest_ns, audit->threads[i].cpu_ns);
    for (size_t i = 0; i < audit->thread_count; i++) {
        const struct audit_thread *thread = &audit->threads[i];
        if (thread->cpu_ns > busiest_ns / BUSY_RATIO && idset_count(&thread->allowed) == 1)
            TRY(ARENA_PUSH(arena, claims->items, claims->count,
                           (struct cpu_claim){run, (unsigned)idset_next(&thread->allowed, -1)}));
    }
    return 0;
}

static int compare_places(const struct cpu_claim *a, const struct cpu_claim *b)
{
    int by_host = strcmp(a->run->host, b->run->host);
    return by_host ? by_host : ORDER_OF(a->cpu, b->cpu);
}

static int by_place_and_rank(const void *left, const void *right)
{
    const struct cpu_claim *a = left, *b = right;
    int by_place = compare_places(a, b);
    return by_place ? by_place : ORDER_OF(a->run->rank, b->run->rank);
}

int job_find_clash(struct arena *arena, const struct job *job, struct rank_clash *clash)
{
    struct cpu_claims claims = {0};
    *clash = (struct rank_clash){0};
    for (size_t i = 0; i < job->run_count; i++)
        if (job->runs[i]->audit)
            TRY(add_claims(arena, job->runs[i], &claims));
    if (claims.count)
        qsort(claims.items, claims.count, sizeof *claims.items, by_place_and_rank);
    for (size_t i = 1; i < claims.count; i++) {
        const struct cpu_claim *a = &claims.items[i - 1], *b = &claims.items[i];
        if (a->run == b->run || compare_places(a, b) != 0)
            continue;
        if (!clash->first)
            *clash = (struct rank_clash){a->run, b->run, .cpu = a->cpu};
        clash->count++;
    }
    return 0;
}
