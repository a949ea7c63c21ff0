/* --report and --compare. */
#include <stdlib.h>

#include "analysis/export.h"
#include "cli/message.h"
#include "experiments/experiments.h"
#include "experiments/stored.h"
#include "report/report.h"

/* The list ends with an entry without a result. */
static int write_each(FILE *stream, enum output_format format, const void *context)
{
    const struct ruled_result *first = context;
    for (const struct ruled_result *ruled = first; ruled->result; ruled++)
        TRY(ruled > first && format == FORMAT_CSV ? result_csv_body(stream, ruled->result)
                                                  : report_write(stream, format, ruled));
    return 0;
}

int report_stored(const struct output *output, char *const *paths, size_t count,
                  const struct rules *rules)
{
    struct stored stored = {0};
    stored_load(&stored, paths, count);
    if (stored.count > 1 && !(output->format & (FORMAT_TEXT | FORMAT_MARKDOWN | FORMAT_CSV)))
        die("these are %zu separate results, which go into one report only as text, Markdown or "
            "CSV; name "
            "one of them, or use --compare",
            stored.count);
    struct ruled_result *ruled =
        allocated(ARENA_NEW(&stored.arena, struct ruled_result, stored.count + 1));
    for (size_t i = 0; i < stored.count; i++)
        ruled[i] = rules_on_result(&stored.arena, rules, stored.results[i]);
    or_die(output_write(output, write_each, ruled));
    bool failed = stored.is_incomplete;
    for (size_t i = 0; i < stored.count; i++)
        failed |= rulings_say(&ruled[i].rulings, output);
    stored_release(&stored);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int compare_stored(const struct output *output, char *const *paths, const struct rules *rules)
{
    struct stored sides[2] = {0};
    struct comparison comparison = {0};
    for (size_t i = 0; i < LENGTH(sides); i++) {
        stored_load(&sides[i], &paths[i], 1);
        if (sides[i].count > 1)
            die("%s holds %zu separate results; name one of them", paths[i], sides[i].count);
        comparison.names[i] = paths[i];
        comparison.results[i] = sides[i].results[0];
    }
    or_die(comparison_make(&sides[0].arena, &comparison));
    comparison.rulings = rules_on_comparison(&sides[0].arena, rules, &comparison);
    or_die(output_write(output, report_write_comparison, &comparison));
    bool failed = rulings_say(&comparison.rulings, output) || sides[0].is_incomplete ||
                  sides[1].is_incomplete;
    stored_release(&sides[0]);
    stored_release(&sides[1]);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
