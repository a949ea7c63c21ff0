#include "analysis/advice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ranks.h"
#include "results/store.h"
#include "results/store_format.h"
#include "support/error.h"

static const double SHORTEST_SECONDS = 0.1;

enum {
    BLIND_COUNTERS =
        BLIND_MEMORY | BLIND_ARITHMETIC | BLIND_BRANCHES | BLIND_TLB | BLIND_FRONT_END | BLIND_CLOCK
};

bool result_is_advised(const struct cw_result *result)
{
    return result->run_count && result->runs[result->run_count - 1]->is_advised;
}

static bool are_alike(const struct finding *a, const struct finding *b)
{
    return strcmp(a->evidence.code, b->evidence.code) == 0 &&
           (!a->is_of_place || strcmp(a->place, b->place) == 0);
}

/*
 * A job is as slow as its slowest rank, so the rank with the most to gain stands for all. Gives 1
 * if that is now this finding.
 */
static int keep(struct arena *arena, struct advice *advice, const struct finding *finding)
{
    for (struct finding *it = advice->findings; it < advice->findings + advice->finding_count;
         it++) {
        if (!are_alike(it, finding))
            continue;
        size_t rank_count = it->rank_count + 1;
        bool gains_more = finding->saving > it->saving;
        *it = gains_more ? *finding : *it;
        it->rank_count = rank_count;
        return gains_more;
    }
    TRY(ARENA_PUSH(arena, advice->findings, advice->finding_count, *finding));
    return 1;
}

static int examine(struct symptoms *symptoms)
{
    if (!(symptoms->seconds >= SHORTEST_SECONDS))
        return 0;
    TRY(examine_parallelism(symptoms));
    TRY(examine_placement(symptoms));
    TRY(examine_kernel(symptoms));
    return examine_cores(symptoms);
}

static void add_times(struct advice *advice, const struct symptoms *symptoms)
{
    if (!advice->run_count++ ||
        symptoms->timings[TIMING_BUSIEST_RANK] > advice->timings[TIMING_BUSIEST_RANK])
        advice->typical = *symptoms;
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++) {
        double *total = &advice->timings[timing], part = symptoms->timings[timing];
        *total =
            timing_is_largest(timing) && !isnan(*total + part) ? fmax(*total, part) : *total + part;
    }
    advice->seconds = fmax(advice->seconds, symptoms->seconds);
    advice->user += symptoms->user;
    advice->system += symptoms->system;
}

static const char *longest_call(const struct run *run)
{
    const struct section *longest = NULL;
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++)
        if (it->origin == ORIGIN_MPI && (!longest || it->seconds > longest->seconds))
            longest = it;
    return longest ? longest->region : NULL;
}

/* These are of the job, and of no rank. */
static int examine_ranks(struct arena *arena, struct advice *advice)
{
    const double *timings = advice->timings;
    double mean = timings[TIMING_RANKS_BUSY] / timings[TIMING_RANKS];
    double busiest = timings[TIMING_BUSIEST_RANK], longest = timings[TIMING_LONGEST];
    const struct run *run = advice->typical.run;
    struct symptoms job = {arena, &(struct run){.rank = -1}, .seconds = advice->seconds};
    if (!(timings[TIMING_RANKS] > 1 && job.seconds >= SHORTEST_SECONDS))
        return 0;
    TRY(symptoms_report(
        &job,
        (struct finding){
            "MPI imbalance",
            {"mpi-imbalance",
             false,
             run->rank >= 0
                 ? "Rank {rank} worked {busiest} s outside MPI, and the ranks worked {mean} s "
                   "on average: the load balance is {percent}%."
                 : "The busiest rank worked {busiest} s outside MPI, and the ranks worked "
                   "{mean} s on average: the load balance is {percent}%.",
             {{"busiest", busiest, .decimals = 2},
              {"mean", mean, .decimals = 2},
              {"percent", 100 * mean / busiest, .decimals = 1},
              {run->rank >= 0 ? "rank" : NULL, .number = run->rank}}},
            function_with_most(&advice->typical, "cpu_seconds"),
            "Divide the work evenly among the ranks; measure --auto shows each one's time.",
            .saving = busiest - mean}));
    TRY(symptoms_report(
        &job,
        (struct finding){
            "Time in MPI",
            {"mpi-communication",
             false,
             "Even the busiest rank spent {seconds} s in MPI: the communication efficiency is "
             "{percent}%.",
             {{"seconds", longest - busiest, .decimals = 2},
              {"percent", 100 * busiest / longest, .decimals = 1}}},
            longest_call(run),
            "Send fewer and larger messages, overlap them with work, or use fewer ranks.",
            .saving = longest - busiest}));
    for (size_t i = 0; i < job.finding_count; i++)
        TRY(keep(arena, advice, &job.findings[i]));
    return 0;
}

static const char *join(struct arena *arena, const char *list, const char *separator,
                        const char *item)
{
    return !list ? NULL : arena_printf(arena, "%s%s%s", list, *list ? separator : "", item);
}

static const char *blind_words(struct arena *arena, unsigned spots)
{
    static const struct {
        unsigned spots;
        const char *words;
    } phrases[] = {
        {BLIND_ACCOUNTS, "waiting and time in the kernel"},
        {BLIND_BALANCE, "the balance of threads and ranks, as they waited for CPUs"},
        {BLIND_RUNTIME, "OpenMP or MPI, which could not be followed"},
        {BLIND_PROFILE, "functions"},
        {BLIND_PLACEMENT, "placement"},
        {BLIND_COUNTERS, "all that needs hardware counters (measure --doctor says why)"},
        {BLIND_MEMORY, "waiting for memory"},
        {BLIND_ARITHMETIC, "vectorization"},
        {BLIND_BRANCHES, "branches"},
        {BLIND_TLB, "the TLB"},
        {BLIND_FRONT_END, "the front end"},
        {BLIND_CLOCK, "the clock"},
    };
    const char *list = "";
    for (size_t i = 0; i < LENGTH(phrases); i++) {
        if ((spots & phrases[i].spots) == phrases[i].spots) {
            list = join(arena, list, "; ", phrases[i].words);
            spots &= ~phrases[i].spots;
        }
    }
    return list;
}

static int larger_saving_first(const void *a, const void *b)
{
    const struct finding *x = a, *y = b;
    if (x->saving != y->saving)
        return x->saving < y->saving ? 1 : -1;
    return strcmp(x->title, y->title);
}

/* A fault would explain the rest, so it stays among those that are told. */
static void rank_findings(struct advice *advice)
{
    struct finding *findings = advice->findings;
    if (!findings)
        return;
    qsort(findings, advice->finding_count, sizeof *findings, larger_saving_first);
    for (; advice->finding_count > MOST_FINDINGS; advice->finding_count--)
        if (findings[advice->finding_count - 1].is_fault)
            findings[MOST_FINDINGS - 1] = findings[advice->finding_count - 1];
}

/* What is worked out for the run lies in `own`. Gives 1 if the advice now points into that. */
static int add_run(struct arena *arena, struct arena *own, struct advice *advice,
                   const struct run *run, unsigned *spots)
{
    struct symptoms symptoms;
    TRY(run_in_full(own, run, &run));
    TRY(symptoms_gather(own, run, &symptoms));
    TRY(examine(&symptoms));
    add_times(advice, &symptoms);
    advice->typical.arena = arena;
    *spots |= symptoms.blind_spots;
    bool is_needed = advice->typical.run == run;
    for (size_t i = 0; i < symptoms.finding_count; i++) {
        int is_taken = keep(arena, advice, &symptoms.findings[i]);
        TRY(is_taken);
        is_needed |= is_taken;
    }
    return is_needed;
}

int advice_make(struct arena *arena, const struct cw_result *result, struct advice *advice)
{
    *advice = (struct advice){0};
    unsigned spots = 0;
    for (size_t i = result_is_job(result) ? 0 : result->run_count - 1; i < result->run_count; i++) {
        struct arena own = {0};
        int is_needed = add_run(arena, &own, advice, result->runs[i], &spots);
        if (is_needed)
            arena_adopt(arena, &own);
        arena_release(&own);
        TRY(is_needed);
    }
    const struct run *run = advice->typical.run;
    if (!run)
        return error_set(EINVAL, "the result has no run");
    bool lacks_ranks = run->rank >= 0 && advice->run_count < run->rank_count;
    if (!(spots & BLIND_BALANCE) && !lacks_ranks)
        TRY(examine_ranks(arena, advice));
    rank_findings(advice);
    const char *list = advice->seconds >= SHORTEST_SECONDS ? blind_words(arena, spots)
                                                           : "anything, as the run was too short";
    if (lacks_ranks)
        list = join(arena, list, "; ", "the balance of ranks, as some are not in this result");
    if (advice->run_count < result->run_count)
        list = join(arena, list, "; ", "the runs before the last");
    advice->unexamined = list && *list ? list : NULL;
    return list ? 0 : error_no_memory();
}

static json_t *finding_to_json(struct arena *arena, const struct finding *finding)
{
    json_t *json =
        json_pack("{ss sf ss? ss so}", "title", finding->title, "saving_seconds", finding->saving,
                  "place", finding->place, "next", finding->next, "rank",
                  finding->rank >= 0 ? json_integer(finding->rank) : json_null());
    json = with_member(json, "code", json_string(finding->evidence.code));
    json = with_member(json, "evidence", json_string(notice_text(arena, &finding->evidence)));
    return with_member(json, "figures", figures_to_json(&finding->evidence));
}

json_t *advice_to_json(const struct cw_result *result)
{
    struct arena arena = {0};
    struct advice advice;
    json_t *json = NULL;
    if (advice_make(&arena, result, &advice) >= 0) {
        json_t *findings = json_array();
        for (size_t i = 0; i < advice.finding_count; i++)
            findings = appended(findings, finding_to_json(&arena, &advice.findings[i]));
        json = json_pack("{so ss?}", "findings", findings, "not_examined", advice.unexamined);
    }
    arena_release(&arena);
    return json;
}
