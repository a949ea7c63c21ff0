/* The options of experiments, and the choice between their modes. */
#include <stdlib.h>

#include "cli/message.h"
#include "experiments/experiments.h"
#include "experiments/sweep.h"
#include "experiments/trial.h"
#include "experiments/versus.h"
#include "report/report.h"

static struct experiment_options {
    bool report, compare;
    unsigned repeats, warmups;
    const char *scaling;
    bool if_changed;
    struct texts preparations, rivals, rules, tries;
} options;

#define FIELD(name) offsetof(struct experiment_options, name)
#define OF_A_RUN                                                                                   \
    "pin cpus group metric marker timeline duration pid repeat warmup prepare scaling try input "  \
    "np mpi hostfile"
/* The modes that make no run of a fixed length. */
#define NO_RUN "timeline doctor verify"

static const struct option_spec specs[] = {
    {.name = "repeat",
     .letter = 'r',
     .kind = OPTION_COUNT,
     .offset = FIELD(repeats),
     .argument = "N",
     .help = "run N times; report medians, spread and confidence intervals",
     .excludes = NO_RUN},
    {.name = "warmup",
     .takes_zero = true,
     .kind = OPTION_COUNT,
     .offset = FIELD(warmups),
     .argument = "N",
     .help = "first run N times without keeping the counts",
     .excludes = NO_RUN " duration pid"},
    {.name = "prepare",
     .is_command = true,
     .kind = OPTION_TEXTS,
     .offset = FIELD(preparations),
     .argument = "COMMAND",
     .help = "run this shell command before each run; it is not measured",
     .excludes = NO_RUN},
    {.name = "versus",
     .is_command = true,
     .kind = OPTION_TEXTS,
     .offset = FIELD(rivals),
     .argument = "COMMAND",
     .help =
         "run the program as A and COMMAND as B, 10 times each in random order, and compare them",
     .excludes = NO_RUN " duration pid scaling try advise roofline report compare"},
    {.name = "scaling",
     .kind = OPTION_MAYBE_TEXT,
     .offset = FIELD(scaling),
     .argument = "LIST",
     .help = "run on ever more CPUs of -C, or with ever more ranks, such as 1,2,4,8; report "
             "speed-up, bandwidth and Amdahl's law",
     .excludes = NO_RUN " duration pid cpus"},
    {.name = "try",
     .kind = OPTION_TEXTS,
     .offset = FIELD(tries),
     .argument = "EXPR",
     .help = "run under each such placement, and rank them; auto stands for those that matter on "
             "this machine",
     .excludes = NO_RUN " duration pid pin cpus scaling per-rank advise roofline"},
    {.name = "report",
     .offset = FIELD(report),
     .help = "draw the stored results FILE... again; merge the ranks in a FOLDER",
     .excludes = "compare " OF_A_RUN,
     .program_free = true},
    {.name = "compare",
     .offset = FIELD(compare),
     .help = "show what changed from the stored result A to B, and to any further ones",
     .excludes = OF_A_RUN,
     .program_free = true},
    {.name = "fail-if",
     .kind = OPTION_TEXTS,
     .offset = FIELD(rules),
     .argument = "RULE",
     .help = "end with 1 on a level such as 'CPI>2', or in a comparison on a change such as "
             "'page-faults>+5%'; NAME@REGION looks in a region",
     .excludes = NO_RUN},
    {.name = "if-changed",
     .offset = FIELD(if_changed),
     .help = "let a rule fail on a change only if that is not noise",
     .needs = "fail-if"},
    {0},
};

static bool chosen(const struct invocation *invocation)
{
    (void)invocation;
    return options.report || options.compare || options.scaling || options.tries.count ||
           options.repeats || options.warmups || options.preparations.count ||
           options.rivals.count || options.rules.count;
}

static struct rules parse_rules(struct arena *arena)
{
    struct rules rules = {allocated(ARENA_NEW(arena, struct rule, options.rules.count)),
                          options.rules.count, options.if_changed};
    for (size_t i = 0; i < rules.count; i++)
        or_die(rule_parse(arena, options.rules.items[i], &rules.items[i]));
    return rules;
}

static int run_experiment(struct invocation *invocation, struct rules rules)
{
    const struct texts *preparations = &options.preparations;
    bool has_end = invocation->word_count || invocation->run.duration_ns || invocation->run.pid;
    bool is_repeated = options.repeats > 1 || options.warmups;
    bool needs_end = is_repeated || preparations->count ||
                     (options.rules.count && !run_options_watch_node(&invocation->run));
    if (!has_end && needs_end && !invocation->placement.ranks.dry_run)
        die_usage("name the program to run, or give each run a length with -S");
    if (!options.rivals.count)
        rules_expect_levels(&rules);
    if (!options.rivals.count && preparations->count > 1)
        die_usage("--prepare is given twice; join the commands with &&");
    struct variant variant =
        variant_of_invocation(invocation, preparations->count ? preparations->items[0] : NULL);
    struct experiment experiment = {&variant, 1, options.repeats ? options.repeats : 1,
                                    options.warmups, .rules = rules};
    invocation->front_end_options = options_names(specs);
    if (options.tries.count) {
        experiment.repeats = options.repeats ? options.repeats : TRIAL_REPEATS;
        return trial_measure(invocation, &experiment, &options.tries);
    }
    if (options.rivals.count) {
        experiment.repeats = options.repeats ? options.repeats : VERSUS_REPEATS;
        versus_plan(&experiment, &options.rivals, preparations);
    }
    if (options.scaling)
        return sweep_measure(invocation, &experiment, options.scaling);
    return experiment_measure(invocation, &experiment);
}

static int run(struct invocation *invocation)
{
    struct rules rules = parse_rules(&invocation->arena);
    if (!options.report && !options.compare)
        return run_experiment(invocation, rules);
    if (options.report && !invocation->word_count)
        die_usage("--report needs a stored result, or a folder of them");
    struct output output =
        common_options_output(&invocation->arena, &invocation->common, stdout,
                              options.compare ? COMPARISON_FORMATS : RESULT_FORMATS);
    return options.compare
               ? compare_stored(&output, invocation->words, invocation->word_count, &rules)
               : report_stored(&output, invocation->words, invocation->word_count, &rules);
}

const struct feature experiments_feature = {
    .options = {.title = "Repeating and comparing", .specs = specs, .values = &options},
    .chosen = chosen,
    .run = run,
};
