#include "events/metric_expression.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "events/event_text.h"
#include "events/table_map.h"
#include "events/table_terms.h"
#include "support/text.h"

/* Each operator copies its operands, so the text that is written grows faster than the input. */
enum { MOST_DEPTH = 256, MOST_WRITTEN_MIB = 128 };

/* How tightly a text holds together in one of our formulas. */
enum binding { BINDS_AS_COMPARISON, BINDS_AS_SUM, BINDS_AS_PRODUCT, BINDS_AS_OPERAND };

struct phrase {
    const char *text; /* NULL if memory ran out */
    enum binding binding;
    bool is_constant;
    double number;
};

struct translation {
    enum { NOT_YET, BEGUN, DONE } state;
    struct phrase phrase;
};

struct expression_parser {
    struct metric_translator *translator;
    struct arena *arena;
    const struct table_metric *metric;
    const char *cursor;
};

static int translate(struct metric_translator *translator, const struct table_metric *metric,
                     struct phrase *phrase);
static int parse_choice(struct expression_parser *parser, struct phrase *phrase);

static int finish(struct expression_parser *parser, struct phrase made, struct phrase *phrase)
{
    *phrase = made;
    if (!made.text)
        return error_no_memory();
    size_t length = strlen(made.text);
    if (length > FORMULA_MOST_LENGTH)
        return error_set(E2BIG, "written out, it has more than %d characters", FORMULA_MOST_LENGTH);
    if ((parser->translator->written += length) > (size_t)MOST_WRITTEN_MIB << 20)
        return error_set(E2BIG,
                         "writing the metrics out takes more than the limit of %d MiB; "
                         "name fewer, or shorten their expressions",
                         MOST_WRITTEN_MIB);
    return 0;
}

static int constant(struct expression_parser *parser, double number, struct phrase *phrase)
{
    char text[32] = "(0 / 0)";
    if (isfinite(number))
        text_format(text, sizeof text, "%.15g", number);
    return finish(parser,
                  (struct phrase){arena_strdup(parser->arena, text), BINDS_AS_OPERAND,
                                  isfinite(number), number},
                  phrase);
}

static int operand(struct expression_parser *parser, const char *text, struct phrase *phrase)
{
    return finish(parser, (struct phrase){text, .binding = BINDS_AS_OPERAND}, phrase);
}

/* perf's & | and ^ are logical. */
static const char *logic_text(struct arena *arena, char symbol, const char *a, const char *b)
{
    return symbol == '&'   ? arena_printf(arena, "if(%s, abs(%s) > 0, 0)", a, b)
           : symbol == '|' ? arena_printf(arena, "if(%s, 1, abs(%s) > 0)", a, b)
                           : arena_printf(arena, "abs((abs(%s) > 0) - (abs(%s) > 0))", a, b);
}

static int combine(struct expression_parser *parser, char symbol, struct phrase a, struct phrase b,
                   struct phrase *phrase)
{
    struct arena *arena = parser->arena;
    enum binding binding = strchr("<>", symbol)    ? BINDS_AS_COMPARISON
                           : strchr("+-", symbol)  ? BINDS_AS_SUM
                           : strchr("*/%", symbol) ? BINDS_AS_PRODUCT
                                                   : BINDS_AS_OPERAND;
    bool wraps_a = a.binding < binding, wraps_b = b.binding <= binding;
    const char *text = binding == BINDS_AS_OPERAND
                           ? logic_text(arena, symbol, a.text, b.text)
                           : arena_printf(arena, "%s%s%s %c %s%s%s", wraps_a ? "(" : "", a.text,
                                          wraps_a ? ")" : "", symbol, wraps_b ? "(" : "", b.text,
                                          wraps_b ? ")" : "");
    TRY(finish(parser, (struct phrase){text, .binding = binding}, phrase));
    if (!a.is_constant || !b.is_constant)
        return 0;
    struct formula formula;
    TRY(formula_parse(arena, text, &formula));
    return constant(parser, formula_evaluate(&formula, NULL), phrase);
}

static char peek(struct expression_parser *parser)
{
    parser->cursor += strspn(parser->cursor, " \t\r\n");
    return *parser->cursor;
}

static int expected(const struct expression_parser *parser, const char *what)
{
    if (!*parser->cursor)
        return error_set(EINVAL, "its expression ends where %s must follow", what);
    return error_set(EINVAL, "its expression needs %s at '%.20s'", what, parser->cursor);
}

static int expect(struct expression_parser *parser, char symbol)
{
    if (peek(parser) != symbol)
        return expected(parser, (char[]){'\'', symbol, '\'', '\0'});
    parser->cursor++;
    return 0;
}

/* A backslash makes - , and = part of a word. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    for (;; length++) {
        if (text[length] == '\\' && text[length + 1] && strchr("-,=", text[length + 1]))
            length++;
        else if (!text[length] ||
                 !(isalnum((unsigned char)text[length]) || strchr("_.:@", text[length])))
            return length;
    }
}

static bool takes_word(struct expression_parser *parser, const char *word)
{
    if (!peek(parser) || word_length(parser->cursor) != strlen(word) ||
        !text_starts_with(parser->cursor, word))
        return false;
    parser->cursor += strlen(word);
    return true;
}

/* Gives the next word as -g would take it: an @ stands for a slash. */
static int take_name(struct expression_parser *parser, const char **name)
{
    peek(parser);
    size_t length = word_length(parser->cursor);
    if (!length)
        return expected(parser, "a number, a name or '('");
    char *end = ARENA_NEW(parser->arena, char, length + 1);
    if (!(*name = end))
        return error_no_memory();
    for (; length; length--, parser->cursor++)
        if (*parser->cursor != '\\')
            *end++ = (char)(*parser->cursor == '@' ? '/' : *parser->cursor);
    return strcasestr(*name, "UNC_CHA_") ? table_mend_filter(parser->arena, name) : 0;
}

/* We count threads and not whole cores, so #core_wide never holds. */
static int parse_literal(struct expression_parser *parser, struct phrase *phrase)
{
    const struct cw_machine *machine = parser->translator->encoder->catalog->machine;
    const char *name = "";
    parser->cursor++;
    TRY(take_name(parser, &name));
    if (strcasecmp(name, "smt_on") == 0)
        return constant(parser, machine->threads_per_core > 1, phrase);
    if (strcasecmp(name, "core_wide") == 0)
        return constant(parser, 0, phrase);
    if (strcasecmp(name, "has_pmem") == 0)
        return constant(
            parser, machine->live && access("/sys/firmware/acpi/tables/NFIT", F_OK) == 0, phrase);
    return operand(parser, arena_printf(parser->arena, "{#%s}", name), phrase);
}

/* perf's d_ratio gives 0 for a division by zero, which is a number that we never make up. */
static int parse_pair(struct expression_parser *parser, const char *function, struct phrase *phrase)
{
    struct phrase a, b;
    TRY(parse_choice(parser, &a));
    TRY(expect(parser, ','));
    TRY(parse_choice(parser, &b));
    if (strcmp(function, "d_ratio") == 0)
        return combine(parser, '/', a, b, phrase);
    return operand(parser, arena_printf(parser->arena, "%s(%s, %s)", function, a.text, b.text),
                   phrase);
}

static int parse_arguments(struct expression_parser *parser, const char *function,
                           struct phrase *phrase)
{
    const struct encoder *encoder = parser->translator->encoder;
    const char *name = "";
    if (strcmp(function, "min") == 0 || strcmp(function, "max") == 0 ||
        strcmp(function, "d_ratio") == 0)
        return parse_pair(parser, function, phrase);
    TRY(take_name(parser, &name));
    if (strcmp(function, "source_count") == 0)
        return operand(parser, arena_printf(parser->arena, "{" SOURCE_COUNT "%s}", name), phrase);
    if (strcmp(function, "strcmp_cpuid_str") == 0) {
        int matches = cpu_id_matches(&encoder->catalog->machine->identity, name);
        return matches < 0 ? matches : constant(parser, matches, phrase);
    }
    if (strcmp(function, "has_event") != 0)
        return error_set(EINVAL, "its expression calls '%.200s', which is no function", function);
    struct encoding encoding;
    return constant(parser,
                    encode_text(encoder, name, &encoding) > 0 && encoding.pmu_event_count &&
                        !encoding.pmu_events[0].code.unknown,
                    phrase);
}

/* On a hybrid CPU a name may stand once for each kind of core. */
static const struct table_metric *find_metric(const struct expression_parser *parser,
                                              const char *name)
{
    const struct table *table = &parser->translator->encoder->catalog->tables.parsed;
    const char *own = parser->metric->pmus;
    for (size_t i = 0; i < table->metric_count; i++) {
        const struct table_metric *metric = &table->metrics[i];
        if (strcasecmp(metric->name, name) == 0 && metric->name != parser->metric->name &&
            (!own || !metric->pmus || strcmp(own, metric->pmus) == 0))
            return metric;
    }
    return NULL;
}

static int parse_word(struct expression_parser *parser, struct phrase *phrase)
{
    const char *name = "";
    char *end;
    double number = text_scan_double(parser->cursor, &end);
    if (strchr("0123456789.", *parser->cursor) && end > parser->cursor && !word_length(end)) {
        parser->cursor = end;
        return constant(parser, number, phrase);
    }
    TRY(take_name(parser, &name));
    if (strcmp(name, "NaN") == 0)
        return constant(parser, NAN, phrase);
    if (peek(parser) == '(') {
        parser->cursor++;
        TRY(parse_arguments(parser, name, phrase));
        return expect(parser, ')');
    }
    const struct table_metric *metric = find_metric(parser, name);
    return metric ? translate(parser->translator, metric, phrase)
                  : operand(parser, formula_quote(parser->arena, name), phrase);
}

static int parse_operand(struct expression_parser *parser, struct phrase *phrase)
{
    char first = peek(parser);
    if (++parser->translator->depth > MOST_DEPTH)
        return error_set(E2BIG, "it nests deeper than %d levels", MOST_DEPTH);
    parser->cursor += first == '(' || first == '-';
    if (first == '(') {
        TRY(parse_choice(parser, phrase));
        TRY(expect(parser, ')'));
    } else if (first == '-') {
        TRY(parse_operand(parser, phrase));
        TRY(combine(parser, '-', (struct phrase){"0", BINDS_AS_OPERAND, .is_constant = true},
                    *phrase, phrase));
    } else {
        TRY(first == '#' ? parse_literal(parser, phrase) : parse_word(parser, phrase));
    }
    parser->translator->depth--;
    return 0;
}

static int parse_operators(struct expression_parser *parser, size_t level, struct phrase *phrase)
{
    static const char *const loosest_first[] = {"|", "^", "&", "<>", "+-", "*/%"};
    if (level == LENGTH(loosest_first))
        return parse_operand(parser, phrase);
    TRY(parse_operators(parser, level + 1, phrase));
    for (char symbol; (symbol = peek(parser)) && strchr(loosest_first[level], symbol);) {
        struct phrase right;
        parser->cursor++;
        TRY(parse_operators(parser, level + 1, &right));
        TRY(combine(parser, symbol, *phrase, right, phrase));
    }
    return 0;
}

/* A if CONDITION else B */
static int parse_choice(struct expression_parser *parser, struct phrase *phrase)
{
    struct phrase condition, other;
    TRY(parse_operators(parser, 0, phrase));
    if (!takes_word(parser, "if"))
        return 0;
    TRY(parse_operators(parser, 0, &condition));
    if (!takes_word(parser, "else"))
        return expected(parser, "'else'");
    parser->translator->depth++;
    TRY(parse_choice(parser, &other));
    parser->translator->depth--;
    if (condition.is_constant)
        return finish(parser, condition.number != 0 ? *phrase : other, phrase);
    return operand(
        parser,
        arena_printf(parser->arena, "if(%s, %s, %s)", condition.text, phrase->text, other.text),
        phrase);
}

static int translate(struct metric_translator *translator, const struct table_metric *metric,
                     struct phrase *phrase)
{
    struct translation *known =
        &translator->known[metric - translator->encoder->catalog->tables.parsed.metrics];
    if (known->state == BEGUN)
        return error_set(ELOOP, "%.200s is defined by itself", metric->name);
    if (known->state == NOT_YET) {
        struct expression_parser parser = {translator, translator->encoder->arena, metric,
                                           metric->expression};
        known->state = BEGUN;
        int result = parse_choice(&parser, &known->phrase);
        if (result >= 0 && peek(&parser))
            result = expected(&parser, "an operator");
        known->state = result < 0 ? NOT_YET : DONE;
        if (result < 0 && !translator->error_placed)
            error_record_prefix("%s: %.200s", metric->path, metric->name);
        translator->error_placed = result < 0;
        TRY(result);
    }
    *phrase = known->phrase;
    return 0;
}

int metric_translate(struct metric_translator *translator, const struct table_metric *metric,
                     const char **formula)
{
    if (!translator->known &&
        !(translator->known = ARENA_NEW(translator->encoder->arena, struct translation,
                                        translator->encoder->catalog->tables.parsed.metric_count)))
        return error_no_memory();
    struct phrase phrase;
    translator->depth = 0;
    translator->error_placed = false;
    TRY(translate(translator, metric, &phrase));
    *formula = phrase.text;
    return 0;
}
