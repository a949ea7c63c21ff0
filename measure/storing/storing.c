#include "storing/storing.h"

#include "cli/message.h"
#include "report/report.h"

static struct storing_options {
    bool dense, summary;
} options;

static const struct option_spec specs[] = {
    {.name = "dense",
     .offset = offsetof(struct storing_options, dense),
     .help = "write JSON with the counts alone, which --report works out again",
     .excludes = "csv timeline compare explain verify doctor"},
    {.name = "summary",
     .offset = offsetof(struct storing_options, summary),
     .help = "with --report: reduce some ranks to their totals, to be merged again",
     .excludes = "csv dense fail-if",
     .needs = "report"},
    {0},
};

static void prepare(struct invocation *invocation)
{
    if (!options.dense && !options.summary)
        return;
    report_json_form = options.summary ? JSON_SUMMARY : JSON_DENSE;
    const char *path = invocation->common.output;
    /* A folder gets JSON anyway, and a front end prints its report beside that. */
    if (path && names_a_folder(path))
        return;
    if (path && output_format_of(path) & ~FORMAT_JSON)
        die_usage("--%s writes JSON, which does not go with the suffix of %s; name a .json file",
                  options.summary ? "summary" : "dense", path);
    invocation->common.json = true;
}

const struct feature storing_feature = {
    .options = {"Storing", specs, &options, false},
    .prepare = prepare,
};
