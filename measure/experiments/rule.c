#include "experiments/rule.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "analysis/failure.h"
#include "analysis/ranking.h"
#include "cli/message.h"
#include "document/words.h"
#include "report/words.h"
#include "support/error.h"
#include "support/status.h"
#include "support/suggest.h"
#include "support/text.h"

/* Of the regions that no rule names, so many are worked out, to suggest a name after a typo. */
enum { MOST_SUGGESTED = 200 };

static int malformed(const char *text, const char *why)
{
    return error_set(EINVAL,
                     "the rule '%.200s' %s; write it as in 'page-faults>+5%%', "
                     "'DP [MFLOP/s]@solve<-10%%' or 'CPI>2', in quotes",
                     text, why);
}

int rule_parse(struct arena *arena, const char *text, struct rule *rule)
{
    /* Names in a result are in their printable form. */
    char *copy = text_printable(arena, text), *sign = NULL;
    if (!copy)
        return error_no_memory();
    /* The last < or > is the rule's own, since a region's name may hold others. */
    for (char *c = copy; (c = strpbrk(c, "<>")); c++)
        sign = c;
    if (!sign)
        return malformed(text, "has no < or >");
    *rule = (struct rule){.text = text, .above = *sign == '>', .or_equal = sign[1] == '='};
    char *limit = text_trim(sign + 1 + rule->or_equal);
    *sign = '\0';
    rule->subject = text_trim(copy);
    if (!*rule->subject)
        return malformed(text, "names no event or metric");

    bool is_change = *limit == '+' || *limit == '-', is_percent = text_ends_with(limit, "%");
    if (is_percent)
        limit[strlen(limit) - 1] = '\0';
    if (!text_to_double(text_trim(limit), &rule->limit))
        return malformed(text, "does not end with a number");
    if (is_percent && !is_change)
        return malformed(text, "needs + or - before a change in per cent, and no % after a level");
    rule->kind = is_percent ? RULE_PERCENT : is_change ? RULE_DIFFERENCE : RULE_LEVEL;
    return 0;
}

/* The name may be typed in any case, and without its unit. */
static bool is_about(const struct rule *rule, const struct series *series)
{
    const char *name = series->line.name;
    const size_t lengths[] = {strlen(name), name_length_without_unit(name)};
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        if (strncasecmp(rule->subject, name, lengths[i]) != 0)
            continue;
        const char *rest = rule->subject + lengths[i];
        if (series->region ? *rest == '@' && strcmp(rest + 1, series->region) == 0 : !*rest)
            return true;
    }
    return false;
}

static const char *subject_of(struct arena *arena, const struct series *series)
{
    return series->region ? format_text(arena, "%s@%s", series->line.name, series->region)
                          : series->line.name;
}

static const char *obstacle(struct arena *arena, const struct series *series, const char *side)
{
    if (!series)
        return format_text(arena, "it is not in %s", side);
    if (status_has_number(series->median.status) && series->median.status != CW_STATUS_PARTIAL)
        return NULL;
    return format_text(arena, "%s is %s%s%s", series->line.name,
                       cw_status_name(series->median.status), series->median.note ? ": " : "",
                       series->median.note ? series->median.note : "");
}

static bool breaks(struct arena *arena, const struct rule *rule, const struct change *change,
                   const char **finding)
{
    *finding = obstacle(arena, change->b, "B");
    if (!*finding && rule->kind != RULE_LEVEL)
        *finding = obstacle(arena, change->a, "A");
    if (*finding)
        return true;

    const char *now = allocated(value_words(arena, &change->b->median, -1));
    double number = change->b->median.number;
    *finding = format_text(arena, "%s is %s", change->b->line.name, now);
    if (rule->kind != RULE_LEVEL) {
        number = change->difference.number;
        double percent = status_has_number(change->percent.status) ? change->percent.number
                                                                   : copysign(INFINITY, number);
        *finding = format_text(arena, "%s went from %s to %s (%+.1f%%, %s)", change->b->line.name,
                               (char *)allocated(value_words(arena, &change->a->median, -1)), now,
                               percent, verdict_name(change->verdict));
        number = rule->kind == RULE_PERCENT ? percent : number;
    }
    return number == rule->limit ? rule->or_equal : (number > rule->limit) == rule->above;
}

static void add_ruling(struct arena *arena, struct rulings *rulings, const struct rule *rule,
                       bool is_broken, const char *finding)
{
    *(struct ruling *)allocated(ARENA_APPEND(arena, rulings->items, rulings->count)) =
        (struct ruling){allocated(text_printable(arena, rule->text)), is_broken,
                        allocated(text_printable(arena, finding))};
}

/* A program that broke off is fast and frugal, and would pass most rules. */
static const char *failure_against(struct arena *arena, const struct rule *rule,
                                   const struct comparison *comparison)
{
    const char *a = comparison->failures[0], *b = comparison->failures[1];
    if (b)
        return comparison->results[0] ? format_text(arena, "in B, %s", b) : b;
    return a && rule->kind != RULE_LEVEL ? format_text(arena, "in A, %s", a) : NULL;
}

static void apply(struct arena *arena, const struct rule *rule, const struct comparison *comparison,
                  struct rulings *rulings)
{
    const struct change *changes = comparison->changes;
    size_t count = comparison->change_count, before = rulings->count;
    const char *failure = failure_against(arena, rule, comparison);
    if (failure) {
        add_ruling(arena, rulings, rule, true, failure);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_about(rule, changes[i].either))
            continue;
        const char *finding;
        bool is_broken = breaks(arena, rule, &changes[i], &finding);
        add_ruling(arena, rulings, rule, is_broken, finding);
    }
    if (rulings->count > before)
        return;
    struct suggestion suggestion = {.typed = rule->subject};
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&suggestion, subject_of(arena, changes[i].either));
    const char *hint =
        suggestion.best[0] ? format_text(arena, "; did you mean '%s'?", suggestion.best) : "";
    add_ruling(arena, rulings, rule, true,
               format_text(arena, "'%s' was not measured%s", rule->subject, hint));
}

struct rulings rules_on_comparison(struct arena *arena, const struct rules *rules,
                                   const struct comparison *comparison)
{
    struct rulings rulings = {0};
    for (size_t i = 0; i < rules->count; i++)
        apply(arena, &rules->items[i], comparison, &rulings);
    return rulings;
}

static bool may_look_in(const struct rules *rules, const char *region)
{
    for (size_t i = 0; region && i < rules->count; i++)
        if (text_ends_with(rules->items[i].subject, region))
            return true;
    return !region;
}

struct ruled_result rules_on_result(struct arena *arena, const struct rules *rules,
                                    const struct cw_result *result)
{
    if (!rules->count)
        return (struct ruled_result){.result = result};
    struct lineup lineup;
    struct series_set set = {0};
    const struct cw_result *judged = result;
    if (result_is_trial(result))
        or_die(trial_best_runs(arena, result, &judged));
    or_die(lineup_make(arena, judged, result_step_count(judged), &lineup));
    for (size_t i = 0; i < lineup.count; i++)
        if (i < MOST_SUGGESTED || may_look_in(rules, lineup.items[i].topics[0]->region))
            or_die(lineup_add_series(arena, &lineup, i, &set));
    struct change *levels = allocated(ARENA_NEW(arena, struct change, set.count));
    for (size_t i = 0; i < set.count; i++)
        levels[i].b = levels[i].either = &set.series[i];
    struct comparison only_b = {.changes = levels, .change_count = set.count};
    or_die(result_failure(arena, result, &only_b.failures[1]));
    return (struct ruled_result){result, rules_on_comparison(arena, rules, &only_b)};
}

/* Whether a text report, which has the rulings in it, goes to the same place as stderr. */
static bool is_text_beside_stderr(const struct output *output)
{
    struct stat report, errors;
    return output->format == FORMAT_TEXT && !output->path &&
           fstat(fileno(output->stream), &report) == 0 && fstat(fileno(stderr), &errors) == 0 &&
           report.st_dev == errors.st_dev && report.st_ino == errors.st_ino;
}

bool rulings_say(const struct rulings *rulings, const struct output *output)
{
    bool is_any_broken = false, is_said = is_text_beside_stderr(output);
    for (size_t i = 0; i < rulings->count; i++) {
        const struct ruling *ruling = &rulings->items[i];
        is_any_broken |= ruling->is_broken;
        if (!is_said && ruling->is_broken)
            say_error("FAILED '%s': %s", ruling->rule, ruling->finding);
        else if (!is_said)
            say_note("passed '%s': %s", ruling->rule, ruling->finding);
    }
    return is_any_broken;
}
