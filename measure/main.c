/* measure: parses the options of every feature, and hands over to the mode that they ask for. */
#include "advise/advise.h"
#include "auto/auto.h"
#include "cli/message.h"
#include "doctor/doctor.h"
#include "experiments/experiments.h"
#include "invocation.h"
#include "launch/ending.h"
#include "listing/listing.h"
#include "mpi/mpi.h"
#include "profile/profile.h"
#include "regions/regions.h"
#include "roofline/roofline.h"
#include "run/mode.h"
#include "storing/storing.h"
#include "verify/verify.h"

/* In the order of --help, which is also that in which they are asked whether they are chosen. */
static const struct feature *const features[] = {
    &regions_feature,  &profile_feature,     &advise_feature, &auto_feature,
    &listing_feature,  &experiments_feature, &mpi_feature,    &storing_feature,
    &roofline_feature, &verify_feature,      &doctor_feature,
};

static const char usage[] =
    "Usage: measure [options] PROGRAM [ARGUMENTS]\n"
    "       measure [options] -S TIME | --pid PID | --system | --cgroup PATH\n"
    "Counts hardware and software events, and reports them as metrics.\n";

static const char epilogue[] =
    "Examples:\n"
    "  measure ./app                       a general summary\n"
    "  measure --advise ./app              where the time went, and what to change\n"
    "  measure -C M1:0-7 -g MEM ./app      pin to 8 cores; memory bandwidth\n"
    "  measure -g CPI -t 1s --pid 4242     watch a running process\n"
    "  measure --system -t 10s -o n.prom   keep a file for Prometheus\n"
    "  measure --doctor                    what can be counted here, and why not\n"
    "\n"
    "The report goes to stderr or -o. The exit status is the program's; 125 is\n"
    "measure's own failure, 126 and 127 a program that cannot be run or found.\n";

static const char summary[] =
    "Usage: measure [options] PROGRAM [ARGUMENTS]\n"
    "Counts hardware and software events, and reports them as metrics.\n"
    "\n"
    "  measure ./app                          a general summary\n"
    "  measure -C M1:0-7 -g MEM ./app         pin to 8 cores; memory bandwidth\n"
    "  measure --advise ./app                 say what to change\n"
    "  measure --profile ./app                the metrics of the hottest functions\n"
    "  measure -m -g FLOPS_DP ./app           the regions that the program marks\n"
    "  measure -t 1s --pid 4242               watch a running process\n"
    "  measure -r 10 --versus ./new ./old     compare two programs\n"
    "  measure --scaling ./app                the speed-up on ever more cores\n"
    "  measure --try auto ./app               find the best placement\n"
    "  measure --np 8 --threads 4 ./app       start and measure an MPI job\n"
    "  measure --system -t 10s -o node.prom   feed a dashboard\n"
    "  measure -o run.json ./app              store a result\n"
    "  measure --report run.json -o run.html  draw it again, as a page\n"
    "  measure -a                             list the groups for -g\n"
    "  measure --doctor                       what can be counted here, and why not\n"
    "\n"
    "'measure --help' lists every option, and 'man measure' explains them.\n";

static void parse(struct invocation *invocation, int argc, char **argv)
{
    struct option_table tables[LENGTH(features) + 5] = {
        {"Counting", run_option_specs, &invocation->run, false},
        {"Placement", placement_option_specs, &invocation->placement, true},
        {"Parallel jobs", rank_option_specs, &invocation->placement.ranks, false},
    };
    size_t count = 3;
    for (size_t i = 0; i < LENGTH(features); i++)
        if (features[i]->options.specs)
            tables[count++] = features[i]->options;
    tables[count] =
        (struct option_table){"General", common_option_specs, &invocation->common, false};

    int first_word = options_parse(
        &(struct command_line){usage, epilogue, .tables = tables, .summary = summary}, argc, argv);
    invocation->words = argv + first_word;
    invocation->word_count = (size_t)(argc - first_word);
    invocation->placement.cpus = invocation->run.pinned_cpus;
    for (size_t i = 0; i < invocation->run.metrics.count; i++)
        texts_add(&invocation->run.groups, arena_printf(&invocation->arena, METRIC_PREFIX "%s",
                                                        invocation->run.metrics.items[i]));
    common_options_apply(&invocation->common);
}

static int dispatch(struct invocation *invocation)
{
    for (size_t i = 0; i < LENGTH(features); i++)
        if (features[i]->prepare)
            features[i]->prepare(invocation);
    for (size_t i = 0; i < LENGTH(features); i++)
        if (features[i]->chosen && features[i]->chosen(invocation))
            return features[i]->run(invocation);
    return run_mode(invocation);
}

int main(int argc, char **argv)
{
    voice = (struct voice){.tool = "measure", .failure_status = EXIT_OWN_FAILURE};
    /* Whole lines, so that ours and the program's do not mix. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    struct invocation invocation = {0};
    parse(&invocation, argc, argv);
    int status = dispatch(&invocation);
    arena_release(&invocation.arena);
    return ending_pass_on(status);
}
