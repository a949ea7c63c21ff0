/* What the hardware counters tell of the cores' work. */
#include <math.h>

#include "analysis/roofline.h"
#include "analysis/symptoms.h"
#include "support/error.h"

/* In cycles, for a CPU that counts the misses and not their cost. */
static const double BRANCH_PENALTY = 15, WALK_PENALTY = 30;
static const double MEMORY_BOUND = 0.3;
static const double HOT_SHARE = 0.2, MOSTLY = 0.8, MUCH_ARITHMETIC = 0.15, LOW_CLOCK = 0.9;

static double ratio(const struct symptoms *symptoms, const char *part, const char *whole)
{
    double share = symptom(symptoms, part) / symptom(symptoms, whole);
    return isfinite(share) ? share : NAN;
}

static double otherwise(double first, double second)
{
    return isnan(first) ? second : first;
}

/* A share of the cores' time that is lost, and notable from `threshold` on. */
struct loss {
    double share, threshold;
    enum blind_spot blind_spot;
    const char *guide; /* the quantity that tells the place, where it was sampled */
};

static int report_loss(struct symptoms *symptoms, struct loss loss, struct finding finding)
{
    symptoms->blind_spots |= isnan(loss.share) ? loss.blind_spot : 0;
    if (!(loss.share >= loss.threshold))
        return 0;
    finding.evidence.figures[0] = (struct figure){"percent", 100 * loss.share, .decimals = 1};
    finding.saving = fmin(1, loss.share) * symptoms->user / symptoms->width;
    finding.place = loss.guide ? function_with_most(symptoms, loss.guide) : NULL;
    return symptoms_report(symptoms, finding);
}

bool is_memory_bound(const struct symptoms *symptoms)
{
    return ratio(symptoms, "memory_slots", "slots") >= MEMORY_BOUND;
}

static int examine_memory_bound(struct symptoms *symptoms)
{
#define WAITED "The cores waited for caches or DRAM in {percent}% of their time."
    const struct run *run = symptoms->run;
    const struct ceiling *dram = roofline_ceiling(run, CEILING_DRAM);
    double rate = symptom(symptoms, "dram_bytes") / run->seconds, ceiling = dram ? dram->rate : NAN;
    struct finding finding = {
        "Bound by memory",
        {"memory-bound", .pattern = WAITED},
        .next = "Reuse data while it is in a cache, and read it in order; measure -g TMA_MEM tells "
                "which level it waits for, and measure --roofline how near the ceiling it is."};
    if (rate / ceiling >= 0) {
        finding.evidence = (struct notice){
            "memory-bound", false,
            WAITED
            " DRAM moved {gigabytes} GB/s, which is {ceiling}% of what these CPUs can reach.",
            .figures[1] = {"gigabytes", rate / 1e9, .decimals = 1},
            .figures[2] = {"ceiling", 100 * rate / ceiling, .decimals = 1}};
        finding.next = rate >= MOSTLY * ceiling
                           ? "Move less data: fuse loops, use smaller types, or spread the threads "
                             "over more NUMA nodes with -C M:scatter."
                           : "Latency or a cache is the limit, so read data in order and work on "
                             "blocks; measure -g TMA_MEM tells which level.";
    }
    return report_loss(symptoms,
                       (struct loss){ratio(symptoms, "memory_slots", "slots"), MEMORY_BOUND,
                                     BLIND_MEMORY, "cpu_seconds"},
                       finding);
}

static int examine_arithmetic(struct symptoms *symptoms, const struct section *function)
{
    double share = symptom_in(symptoms, function, "cpu_seconds") / symptom(symptoms, "cpu_seconds");
    if (!(share >= HOT_SHARE))
        return 0;
    /* A function without vectors has no sample of them, and so only an upper bound. */
    struct values values;
    TRY(evaluate_total(symptoms->arena, symptoms->run, function, &values));
    size_t index =
        group_find_quantity(&symptoms->run->groups[function->group], "fp_packed_instructions");
    if (index == NO_INDEX)
        return 0;
    double packed = values.quantities[index].number + values.quantities[index].margin;
    double scalar = symptom_in(symptoms, function, "fp_scalar_instructions");
    if (!(scalar >= MOSTLY * (scalar + packed) &&
          scalar >= MUCH_ARITHMETIC * symptom_in(symptoms, function, "instructions")))
        return 0;
    return symptoms_report(
        symptoms,
        (struct finding){
            "Scalar arithmetic",
            {"scalar-arithmetic",
             false,
             "A function with {share}% of the CPU time does {percent}% or more of its arithmetic "
             "without vectors.",
             {{"share", 100 * share, .decimals = 1},
              {"percent", 100 * scalar / (scalar + packed), .decimals = 1}}},
            name_without_prefix(function->region),
            "Compile with -O3 -march=native; -fopt-info-vec-missed says what keeps GCC from it.",
            .saving = share / 2 * symptoms->user / symptoms->width,
            .is_of_place = true});
}

static int examine_pipeline(struct symptoms *symptoms)
{
    double branches = otherwise(ratio(symptoms, "speculation_slots", "slots"),
                                BRANCH_PENALTY * ratio(symptoms, "branch_misses", "cycles"));
    TRY(report_loss(
        symptoms, (struct loss){branches, 0.15, BLIND_BRANCHES, "branch_misses"},
        (struct finding){
            "Mispredicted branches",
            {"branches", .pattern = "About {percent}% of the cores' time went to wrong guesses."},
            .next = "Sort the data, or compute without branches; measure --lines -g BRANCH looks "
                    "closer."}));
    double walks = otherwise(ratio(symptoms, "dtlb_load_walk_cycles", "cycles"),
                             WALK_PENALTY * ratio(symptoms, "dtlb_misses", "cycles"));
    TRY(report_loss(
        symptoms, (struct loss){walks, 0.1, BLIND_TLB, "dtlb_misses"},
        (struct finding){
            "TLB misses",
            {"tlb", .pattern = "About {percent}% of the cycles went to translating addresses."},
            .next = "Use huge pages: set GLIBC_TUNABLES=glibc.malloc.hugetlb=1."}));
    return report_loss(
        symptoms,
        (struct loss){ratio(symptoms, "frontend_slots", "slots"), 0.25, BLIND_FRONT_END,
                      "cpu_seconds"},
        (struct finding){
            "Bound by the front end",
            {"front-end", .pattern = "The cores had no instructions in {percent}% of their time."},
            .next = "Build with -flto and -fprofile-use, and unroll less; measure -g TMA_L2 tells "
                    "more."});
}

static int examine_clock(struct symptoms *symptoms)
{
    return report_loss(
        symptoms,
        (struct loss){1 - ratio(symptoms, "cycles", "ref_cycles"), 1 - LOW_CLOCK, BLIND_CLOCK,
                      NULL},
        (struct finding){
            "Low clock",
            {"low-clock", .pattern = "The cores ran {percent}% below their nominal clock."},
            .next = "Look at the governor, the power limit and the cooling; measure -g CLOCK -t 1s "
                    "shows when the clock falls."});
}

int examine_cores(struct symptoms *symptoms)
{
    const struct run *run = symptoms->run;
    TRY(examine_memory_bound(symptoms));
    if (isnan(symptom(symptoms, "fp_scalar_instructions")) || !run->profile)
        symptoms->blind_spots |= BLIND_ARITHMETIC;
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++)
        if (is_own_function(it))
            TRY(examine_arithmetic(symptoms, it));
    TRY(examine_pipeline(symptoms));
    return examine_clock(symptoms);
}
