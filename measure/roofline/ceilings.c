#include "roofline/ceilings.h"

#include "kernels/levels.h"
#include "results/store_format.h"
#include "roofline/throughput.h"
#include "support/error.h"

/* Short enough to fit between disturbances; for DRAM, long enough to move far more than a cache. */
enum { LAP_NS = 2000000, DRAM_LAP_NS = 8000000 };

static const struct {
    enum ceiling_kind kind;
    enum kernel_kind fused, plain;
} peaks[] = {{CEILING_DP, KERNEL_DP_FMA, KERNEL_DP}, {CEILING_SP, KERNEL_SP_FMA, KERNEL_SP}};

static const enum ceiling_kind level_ceilings[] = {[LEVEL_L1] = CEILING_L1,
                                                   [LEVEL_L2] = CEILING_L2,
                                                   [LEVEL_L3] = CEILING_L3,
                                                   [LEVEL_DRAM] = CEILING_DRAM};

/* Which mix of loads and stores moves the most differs from CPU to CPU and from level to level. */
static const enum kernel_kind mixes[] = {KERNEL_LOAD, KERNEL_UPDATE, KERNEL_MIXED};

enum { MOST_TESTS = LENGTH(peaks) + LEVEL_DRAM * LENGTH(mixes) };

struct ceiling_survey {
    struct arena *arena;
    const struct cw_machine *machine;
    const struct idset *set;
    struct cpu_list cpus;
    struct ceilings *ceilings;
    struct speed_test tests[MOST_TESTS];
    size_t ceiling_of[MOST_TESTS];
    size_t count;
};

static int add_ceiling(struct ceiling_survey *survey, enum ceiling_kind kind, bool is_bandwidth)
{
    struct ceilings *ceilings = survey->ceilings;
    struct ceiling ceiling = {.kind = kind,
                              .name = ceiling_names[kind],
                              .is_bandwidth = is_bandwidth,
                              .cpu_count = (unsigned)survey->cpus.count};
    return ARENA_PUSH(survey->arena, ceilings->items, ceilings->count, ceiling);
}

static void add_test(struct ceiling_survey *survey, const struct kernel *kernel,
                     const size_t *bytes, uint64_t lap_ns)
{
    survey->ceiling_of[survey->count] = survey->ceilings->count - 1;
    survey->tests[survey->count++] =
        (struct speed_test){.kernel = kernel, .bytes = bytes, .lap_ns = lap_ns};
}

static int add_level(struct ceiling_survey *survey, enum level level)
{
    size_t *bytes = ARENA_NEW(survey->arena, size_t, survey->cpus.count);
    if (!bytes)
        return error_no_memory();
    for (size_t i = 0; i < survey->cpus.count; i++) {
        bytes[i] = level_working_set(survey->machine, survey->set, survey->cpus.cpus[i], level);
        if (bytes[i])
            continue;
        const struct notice notice = {
            "no-ceiling",
            false,
            "There is no {level} ceiling: CPU {cpu} reports no such cache, or too small a share of "
            "it.",
            {{"level", .word = ceiling_names[level_ceilings[level]]},
             {"cpu", .number = survey->cpus.cpus[i]}}};
        return ARENA_PUSH(survey->arena, survey->ceilings->notices, survey->ceilings->notice_count,
                          notice);
    }
    TRY(add_ceiling(survey, level_ceilings[level], true));
    for (size_t i = 0; i < LENGTH(mixes); i++)
        add_test(survey, kernel_widest(mixes[i]), bytes,
                 level == LEVEL_DRAM ? DRAM_LAP_NS : LAP_NS);
    return 0;
}

static int conclude(struct ceiling_survey *survey)
{
    const struct speed_test *most_disturbed = survey->tests;
    for (size_t i = 0; i < survey->count; i++) {
        const struct speed_test *test = &survey->tests[i];
        const struct kernel *kernel = test->kernel;
        struct ceiling *ceiling = &survey->ceilings->items[survey->ceiling_of[i]];
        unsigned bytes = (kernel->step.loads + kernel->step.stores) * kernel->vector_bytes;
        double rate = test->steps_per_second * (ceiling->is_bandwidth ? bytes : kernel->step.flops);
        if (rate > ceiling->rate) {
            ceiling->rate = rate;
            ceiling->kernel = kernel->name;
        }
        if (test->cpu_share < most_disturbed->cpu_share)
            most_disturbed = test;
    }
    if (speed_test_was_undisturbed(most_disturbed))
        return 0;
    const struct notice notice = {
        "ceilings-disturbed",
        true,
        "The ceilings may be too low: other work took up to {percent}% of these CPUs' time while "
        "they were measured.",
        {{"percent", 100 * (1 - most_disturbed->cpu_share), .decimals = 1}}};
    return ARENA_PUSH(survey->arena, survey->ceilings->notices, survey->ceilings->notice_count,
                      notice);
}

int ceilings_measure(struct arena *arena, const struct cw_machine *machine,
                     const struct idset *cpus, struct ceilings *ceilings)
{
    *ceilings = (struct ceilings){0};
    struct ceiling_survey survey = {arena, machine, cpus, .ceilings = ceilings};
    TRY(idset_to_list(arena, cpus, &survey.cpus));
    for (size_t i = 0; i < LENGTH(peaks); i++) {
        const struct kernel *fused = kernel_widest(peaks[i].fused);
        TRY(add_ceiling(&survey, peaks[i].kind, false));
        add_test(&survey, fused ? fused : kernel_widest(peaks[i].plain), NULL, LAP_NS);
    }
    for (enum level level = LEVEL_L1; level <= LEVEL_DRAM; level++)
        TRY(add_level(&survey, level));
    TRY(throughput_measure(&survey.cpus, survey.tests, survey.count));
    return conclude(&survey);
}

int ceilings_store(const struct ceilings *ceilings, struct cw_result *result, struct run *run)
{
    /* A shallow copy will do, since their names are constants. */
    run->ceilings =
        arena_copy(&result->arena, ceilings->items, ceilings->count, sizeof *ceilings->items);
    if (!run->ceilings)
        return error_no_memory();
    run->ceiling_count = ceilings->count;
    for (size_t i = 0; i < ceilings->notice_count; i++)
        TRY(run_add_notice(result, run, &ceilings->notices[i]));
    return 0;
}
