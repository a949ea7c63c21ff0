/* --report and --compare. */
#include <stdlib.h>

#include "analysis/export.h"
#include "cli/message.h"
#include "experiments/experiments.h"
#include "experiments/folders.h"
#include "report/report.h"

/* The list ends with an entry without a result. */
static int write_each(FILE *stream, enum output_format format, const void *context)
{
    const struct ruled_result *first = context;
    for (const struct ruled_result *ruled = first; ruled->result; ruled++)
        TRY(ruled > first && format == FORMAT_CSV ? ruled_result_csv_body(stream, ruled)
                                                  : report_write(stream, format, ruled));
    return 0;
}

static bool report_each(const struct output *output, struct cw_result *const *results, size_t count,
                        const struct rules *rules)
{
    if (count > 1 && !(output->format & (FORMAT_TEXT | FORMAT_MARKDOWN | FORMAT_CSV)))
        die("these are %zu separate results, which go into one report only as text, Markdown or "
            "CSV; name one of them, or use --compare",
            count);
    struct ruled_result *ruled = NEW(struct ruled_result, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (!result_is_comparison(results[i]))
            rules_expect_levels(rules);
        ruled[i] = rules_on_result(&lasting, rules, results[i]);
    }
    or_die(output_write(output, write_each, ruled));
    bool failed = false;
    for (size_t i = 0; i < count; i++)
        failed |= rulings_say(&ruled[i].rulings, output);
    return failed;
}

int report_stored(const struct output *output, char *const *paths, size_t count,
                  const struct rules *rules)
{
    bool failed;
    if (count == 1 && folder_holds_jobs(paths[0])) {
        struct joined joined;
        joined_load(&joined, paths[0]);
        failed = report_each(output, (struct cw_result *[]){&joined.result}, 1, rules) ||
                 joined.is_incomplete;
        joined_release(&joined);
    } else {
        struct stored stored = {.is_excerpt = report_json_form == JSON_SUMMARY};
        stored_load(&stored, paths, count);
        failed = report_each(output, stored.results, stored.count, rules) || stored.is_incomplete;
        stored_release(&stored);
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int compare_stored(const struct output *output, char *const *paths, size_t count,
                   const struct rules *rules)
{
    struct joined *loaded = NEW(struct joined, count);
    struct comparison comparison = {0};
    bool failed = false;
    for (size_t i = 0; i < count; i++) {
        joined_load(&loaded[i], paths[i]);
        failed |= loaded[i].is_incomplete;
        or_die(comparison_add_sides(&lasting, &comparison, paths[i], &loaded[i].result));
    }
    if (comparison.side_count < 2)
        die_usage("--compare takes two stored results or more, and compares each with the first");
    compare_by_rules(&lasting, rules, &comparison);
    or_die(output_write(output, report_write_comparison, &comparison));
    failed |= rulings_say(&comparison.rulings, output);
    for (size_t i = 0; i < count; i++)
        joined_release(&loaded[i]);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
