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

static bool is_beyond(const struct rule *rule, double number)
{
    return number == rule->limit ? rule->or_equal : (number > rule->limit) == rule->above;
}

/* Says why the runs have not answered the question, as when the interval has the limit and 0 too.
 */
static void add_doubt(struct arena *arena, const struct rule *rule, const struct change *change,
                      struct ruling *ruling)
{
    const struct shift *shift = &change->shift;
    double limit = rule->limit * (rule->kind == RULE_PERCENT ? fabs(shift->from.value) / 100 : 1);
    double runs = fmin((double)shift->from.count, (double)shift->to.count);
    if (runs < FEWEST_RUNS && change->verdict != VERDICT_SAME) {
        ruling->runs_needed = FEWEST_RUNS;
        ruling->finding = format_text(arena,
                                      "%s; these runs cannot show a change of that size, since it "
                                      "takes %d a side or more to know the noise",
                                      ruling->finding, FEWEST_RUNS);
    } else if (change->verdict == VERDICT_NOISE_UNKNOWN) {
        ruling->finding =
            format_text(arena, "%s; the sides met different loads, %s", ruling->finding,
                        change->is_within_load ? "which can explain that"
                                               : "but that is too much to put down to them");
    } else if (shift->is_known && !shift->is_real && limit && shift->low <= limit &&
               limit <= shift->high) {
        ruling->runs_needed = fmax(runs + 1, shift_runs_needed(shift, fabs(limit), change->risk));
        ruling->finding =
            format_text(arena,
                        "%s; these runs cannot show a change of that size, but about %.0f "
                        "a side would",
                        ruling->finding, ruling->runs_needed);
    }
}

/* Too few runs are no such evidence: a gate that took them for noise could never fail. */
static bool is_shown_to_be_noise(const struct change *change)
{
    return change->verdict == VERDICT_SAME || change->verdict == VERDICT_WITHIN_NOISE ||
           change->is_within_load;
}

static struct ruling rule_on_change(struct arena *arena, const struct rules *rules,
                                    const struct rule *rule, const struct change *change)
{
    const char *finding = obstacle(arena, change->b, change->side->letter);
    if (!finding && rule->kind != RULE_LEVEL)
        finding = obstacle(arena, change->a, "A");
    if (finding)
        return (struct ruling){.is_broken = true, .finding = finding};

    const char *name = change->b->line.name;
    const char *now = allocated(value_words(arena, &change->b->median, -1));
    if (rule->kind == RULE_LEVEL)
        return (struct ruling){.is_broken = is_beyond(rule, change->b->median.number),
                               .finding = format_text(arena, "%s is %s", name, now)};
    double difference = change->difference.number;
    double percent = status_has_number(change->percent.status) ? change->percent.number
                                                               : copysign(INFINITY, difference);
    struct ruling ruling = {
        .is_broken = is_beyond(rule, rule->kind == RULE_PERCENT ? percent : difference) &&
                     !(rules->if_changed && is_shown_to_be_noise(change)),
        .finding = format_text(arena, "%s went from %s to %s (%+.1f%%, %s)", name,
                               (char *)allocated(value_words(arena, &change->a->median, -1)), now,
                               percent, verdict_words(change))};
    add_doubt(arena, rule, change, &ruling);
    return ruling;
}

/* The rulings so far, and the rule and side that the next are about. */
struct hearing {
    struct arena *arena;
    const struct rules *rules;
    const struct comparison *comparison;
    const struct rule *rule;
    const struct side *side;
    struct rulings rulings;
};

static void add_ruling(struct hearing *hearing, bool names_side, struct ruling ruling)
{
    struct arena *arena = hearing->arena;
    if (names_side)
        ruling.finding = format_text(arena, "in %s, %s", hearing->side->letter, ruling.finding);
    ruling.rule = allocated(text_printable(arena, hearing->rule->text));
    ruling.finding = allocated(text_printable(arena, ruling.finding));
    or_die(ARENA_PUSH(arena, hearing->rulings.items, hearing->rulings.count, ruling));
}

/* A program that broke off is fast and frugal, and would pass most rules. */
static bool rule_on_failure(struct hearing *hearing)
{
    const struct side *a = hearing->comparison->sides;
    if (hearing->side->failure)
        add_ruling(hearing, a->result,
                   (struct ruling){.is_broken = true, .finding = hearing->side->failure});
    else if (a->failure && hearing->rule->kind != RULE_LEVEL)
        add_ruling(hearing, false,
                   (struct ruling){.is_broken = true,
                                   .finding = format_text(hearing->arena, "in A, %s", a->failure)});
    else
        return false;
    return true;
}

static void apply(struct hearing *hearing)
{
    struct arena *arena = hearing->arena;
    const struct rule *rule = hearing->rule;
    const struct change *changes = hearing->comparison->changes;
    size_t count = hearing->comparison->change_count, before = hearing->rulings.count;
    for (size_t i = 0; i < count; i++)
        if (changes[i].side == hearing->side && is_about(rule, changes[i].either))
            add_ruling(hearing, hearing->comparison->side_count > 2,
                       rule_on_change(arena, hearing->rules, rule, &changes[i]));
    if (hearing->rulings.count > before)
        return;
    struct suggestion suggestion = {.typed = rule->subject};
    for (size_t i = 0; i < count; i++) {
        const struct series *series = changes[i].either;
        const char *name = series->line.name;
        suggestion_offer(&suggestion, allocated(series_subject(arena, series)));
        suggestion_offer(&suggestion,
                         format_text(arena, "%.*s%s%s", (int)name_length_without_unit(name), name,
                                     series->region ? "@" : "",
                                     series->region ? series->region : ""));
    }
    const char *hint =
        suggestion.best[0] ? format_text(arena, "; did you mean '%s'?", suggestion.best) : "";
    add_ruling(hearing, false,
               (struct ruling){
                   .is_broken = true,
                   .finding = format_text(arena, "'%s' was not measured%s", rule->subject, hint)});
}

struct rulings rules_on_comparison(struct arena *arena, const struct rules *rules,
                                   const struct comparison *comparison)
{
    struct hearing hearing = {arena, rules, .comparison = comparison};
    for (size_t i = 0; i < rules->count; i++) {
        hearing.rule = &rules->items[i];
        for (size_t j = 1; j < comparison->side_count; j++) {
            hearing.side = &comparison->sides[j];
            if (!rule_on_failure(&hearing))
                apply(&hearing);
        }
    }
    return hearing.rulings;
}

static bool asks_about_change(const void *context, const struct series *series)
{
    const struct rules *rules = context;
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].kind != RULE_LEVEL && is_about(&rules->items[i], series))
            return true;
    return false;
}

void compare_by_rules(struct arena *arena, const struct rules *rules, struct comparison *comparison)
{
    comparison->is_asked = asks_about_change;
    comparison->context = rules;
    or_die(comparison_make(arena, comparison));
    comparison->rulings = rules_on_comparison(arena, rules, comparison);
}

void rules_expect_levels(const struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].kind != RULE_LEVEL)
            die_usage("the rule '%s' is about a change, so it needs --compare A B or --versus; a "
                      "level has no sign",
                      rules->items[i].text);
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
    if (result_is_comparison(result)) {
        struct comparison *comparison = allocated(ARENA_NEW(arena, struct comparison, 1));
        or_die(comparison_add_sides(arena, comparison, "", result));
        compare_by_rules(arena, rules, comparison);
        return (struct ruled_result){result, comparison->rulings, comparison};
    }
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
    struct side sides[2] = {[1].letter = "B"};
    for (size_t i = 0; i < set.count; i++)
        levels[i] =
            (struct change){.b = &set.series[i], .either = &set.series[i], .side = &sides[1]};
    or_die(result_failure(arena, result, &sides[1].failure));
    struct comparison only_b = {sides, LENGTH(sides), .changes = levels, .change_count = set.count};
    return (struct ruled_result){result, .rulings = rules_on_comparison(arena, rules, &only_b)};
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
