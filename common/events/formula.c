#include "events/formula.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/error.h"
#include "support/sorted.h"
#include "support/text.h"

/* Operands that wait at one time, with the arguments of open calls. */
enum { STACK_SIZE = 512 };

struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_many)(double *values, size_t count);
};

/* A formula is a list of steps for a stack machine. */
struct formula_step {
    enum { PUSH_NUMBER, PUSH_NAME, NEGATE, APPLY_OPERATOR, CALL } action;
    char symbol;
    double number;
    size_t index; /* of the name; for a call, how many arguments */
    const struct function *function;
    size_t start, end; /* of the name in the text, with its braces */
};

static double minimum(double *values, size_t count)
{
    return sort_numbers(values, count)[0];
}

static double maximum(double *values, size_t count)
{
    return sort_numbers(values, count)[count - 1];
}

static double median(double *values, size_t count)
{
    return median_of_sorted(sort_numbers(values, count), count);
}

static double sum(double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

static double mean(double *values, size_t count)
{
    return sum(values, count) / (double)count;
}

static double variance(double *values, size_t count)
{
    double centre = mean(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - centre) * (values[i] - centre);
    return mean(values, count);
}

static double choose(double *values, size_t count)
{
    (void)count;
    return isnan(values[0]) ? NAN : values[values[0] != 0 ? 1 : 2];
}

static const struct function functions[] = {
    {"abs", .of_one = fabs},      {"floor", .of_one = floor},    {"ceil", .of_one = ceil},
    {"sqrt", .of_one = sqrt},     {"cbrt", .of_one = cbrt},      {"exp", .of_one = exp},
    {"log", .of_one = log},       {"sin", .of_one = sin},        {"cos", .of_one = cos},
    {"tan", .of_one = tan},       {"asin", .of_one = asin},      {"acos", .of_one = acos},
    {"atan", .of_one = atan},     {"arcsin", .of_one = asin},    {"arccos", .of_one = acos},
    {"arctan", .of_one = atan},   {"min", .of_many = minimum},   {"max", .of_many = maximum},
    {"sum", .of_many = sum},      {"avg", .of_many = mean},      {"mean", .of_many = mean},
    {"var", .of_many = variance}, {"median", .of_many = median}, {"if", .of_many = choose},
};

#define DIGITS "0123456789"

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) ||
           (length && text[length] && strchr(DIGITS ".:=", text[length])))
        length++;
    return length;
}

struct formula_parser {
    struct arena *arena;
    struct formula *formula;
    const char *cursor;
    unsigned depth;
    size_t waiting; /* operands on the stack after the steps so far */
};

static char peek(struct formula_parser *parser)
{
    parser->cursor += strspn(parser->cursor, " \t");
    return *parser->cursor;
}

static int expected(const struct formula_parser *parser, const char *what)
{
    if (!*parser->cursor)
        return error_set(EINVAL, "the formula '%.200s' ends where %s must follow",
                         parser->formula->text, what);
    return error_set(EINVAL, "the formula '%.200s' needs %s at '%.20s'", parser->formula->text,
                     what, parser->cursor);
}

static int emit(struct formula_parser *parser, struct formula_step step, size_t operands)
{
    parser->waiting = parser->waiting - operands + 1;
    if (parser->waiting > STACK_SIZE)
        return error_set(E2BIG, "a formula has more than %d open arguments", STACK_SIZE);
    struct formula *formula = parser->formula;
    return ARENA_PUSH(parser->arena, formula->steps, formula->step_count, step);
}

static int emit_name(struct formula_parser *parser, const char *name, size_t length, size_t braces)
{
    struct formula *formula = parser->formula;
    size_t start = (size_t)(name - formula->text);
    size_t index = 0;
    while (index < formula->name_count &&
           (strncmp(formula->names[index], name, length) != 0 || formula->names[index][length]))
        index++;
    if (index == FORMULA_MOST_NAMES)
        return error_set(E2BIG, "a formula uses more than %d names", FORMULA_MOST_NAMES);
    if (index == formula->name_count) {
        const char **slot = ARENA_APPEND(parser->arena, formula->names, formula->name_count);
        if (!slot || !(*slot = arena_strndup(parser->arena, name, length)))
            return error_no_memory();
    }
    return emit(parser,
                (struct formula_step){PUSH_NAME, .index = index, .start = start - braces,
                                      .end = start + length + braces},
                0);
}

static int parse_comparison(struct formula_parser *parser);

static int parse_call(struct formula_parser *parser, const char *name, size_t length)
{
    const struct function *function = functions;
    while (strlen(function->name) != length || strncasecmp(function->name, name, length) != 0)
        if (++function == functions + LENGTH(functions))
            return error_set(EINVAL, "the formula '%.200s' calls '%.*s', which is no function",
                             parser->formula->text, (int)length, name);
    size_t count = 0;
    do {
        parser->cursor++;
        TRY(parse_comparison(parser));
        count++;
    } while (peek(parser) == ',' && function->of_many);
    if (peek(parser) != ')')
        return expected(parser, "')'");
    if (function->of_many == choose && count != 3)
        return error_set(EINVAL, "in the formula '%.200s', 'if' needs a condition and two values",
                         parser->formula->text);
    parser->cursor++;
    return emit(parser, (struct formula_step){CALL, .index = count, .function = function}, count);
}

static int parse_operand(struct formula_parser *parser)
{
    char first = peek(parser);
    const char *start = parser->cursor;
    if (first == '(') {
        parser->cursor++;
        TRY(parse_comparison(parser));
        if (peek(parser) != ')')
            return expected(parser, "')'");
        parser->cursor++;
        return 0;
    }
    if (first == '{') {
        size_t length = strcspn(start + 1, "}");
        parser->cursor += 1 + length;
        if (!length || !*parser->cursor)
            return expected(parser, length ? "'}'" : "a name");
        parser->cursor++;
        return emit_name(parser, start + 1, length, 1);
    }
    size_t length = word_length(start);
    if (length) {
        parser->cursor += length;
        return peek(parser) == '(' ? parse_call(parser, start, length)
                                   : emit_name(parser, start, length, 0);
    }
    char *end;
    double number = text_scan_double(start, &end);
    if (!strspn(start, DIGITS ".") || end == start || !isfinite(number))
        return expected(parser, "a number, a name or '('");
    parser->cursor = end;
    return emit(parser, (struct formula_step){PUSH_NUMBER, .number = number}, 0);
}

/* Signs and powers: -a^b is -(a^b), and a^b^c is a^(b^c). All nesting passes through here. */
static int parse_factor(struct formula_parser *parser)
{
    if (++parser->depth > FORMULA_MOST_DEPTH)
        return error_set(E2BIG, "a formula nests deeper than %d levels", FORMULA_MOST_DEPTH);
    char sign = peek(parser);
    if (sign == '-' || sign == '+') {
        parser->cursor++;
        TRY(parse_factor(parser));
        if (sign == '-')
            TRY(emit(parser, (struct formula_step){.action = NEGATE}, 1));
    } else {
        TRY(parse_operand(parser));
        if (peek(parser) == '^') {
            parser->cursor++;
            TRY(parse_factor(parser));
            TRY(emit(parser, (struct formula_step){APPLY_OPERATOR, .symbol = '^'}, 2));
        }
    }
    parser->depth--;
    return 0;
}

static int parse_chain(struct formula_parser *parser, const char *symbols,
                       int (*parse)(struct formula_parser *))
{
    TRY(parse(parser));
    for (char symbol; (symbol = peek(parser)) && strchr(symbols, symbol);) {
        parser->cursor++;
        TRY(parse(parser));
        TRY(emit(parser, (struct formula_step){APPLY_OPERATOR, .symbol = symbol}, 2));
    }
    return 0;
}

static int parse_product(struct formula_parser *parser)
{
    return parse_chain(parser, "*/%", parse_factor);
}

static int parse_sum(struct formula_parser *parser)
{
    return parse_chain(parser, "+-", parse_product);
}

static int parse_comparison(struct formula_parser *parser)
{
    return parse_chain(parser, "<>", parse_sum);
}

int formula_parse(struct arena *arena, const char *text, struct formula *formula)
{
    if (strlen(text) > FORMULA_MOST_LENGTH)
        return error_set(E2BIG, "a formula is longer than %d bytes", FORMULA_MOST_LENGTH);
    *formula = (struct formula){.text = arena_strdup(arena, text)};
    if (!formula->text)
        return error_no_memory();
    struct formula_parser parser = {.arena = arena, .formula = formula, .cursor = formula->text};
    TRY(parse_comparison(&parser));
    return peek(&parser) ? expected(&parser, "an operator") : 0;
}

static double apply(char symbol, double left, double right)
{
    if (isnan(left) || isnan(right))
        return NAN;
    switch (symbol) {
    case '<':
        return left < right;
    case '>':
        return left > right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return left / right;
    case '%':
        return fmod(left, right);
    default:
        return pow(left, right);
    }
}

/* Only `if` has a value without one of its arguments: the one that it does not choose. */
static double call(const struct function *function, double *values, size_t count)
{
    for (size_t i = 0; function->of_many != choose && i < count; i++)
        if (isnan(values[i]))
            return NAN;
    return function->of_many(values, count);
}

double formula_evaluate(const struct formula *formula, const double *values)
{
    /* The topmost operand is kept apart, so the stack's first slot only ever holds filler. */
    double stack[STACK_SIZE + 1], top = NAN;
    size_t size = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct formula_step *step = &formula->steps[i];
        if (step->action == PUSH_NUMBER || step->action == PUSH_NAME) {
            stack[size++] = top;
            top = step->action == PUSH_NAME ? values[step->index] : step->number;
        } else if (step->action == NEGATE) {
            top = 0 - top;
        } else if (step->action == APPLY_OPERATOR) {
            top = size ? apply(step->symbol, stack[--size], top) : NAN;
        } else if (step->function->of_one) {
            top = step->function->of_one(top);
        } else {
            stack[size] = top;
            size -= step->index - 1;
            top = call(step->function, stack + size, step->index);
        }
        top = isfinite(top) ? top : NAN;
    }
    return top;
}

const char *formula_quote(struct arena *arena, const char *name)
{
    return name[word_length(name)] ? arena_printf(arena, "{%s}", name) : name;
}

int formula_rewrite(struct arena *arena, const char *text, name_replacer *replace, void *context,
                    const char **result)
{
    struct formula formula;
    TRY(formula_parse(arena, text, &formula));
    const char **replacements = ARENA_NEW(arena, const char *, formula.step_count);
    if (!replacements)
        return error_no_memory();
    size_t length = strlen(text), copied = 0;
    for (size_t i = 0; i < formula.step_count; i++) {
        const struct formula_step *step = &formula.steps[i];
        if (step->action != PUSH_NAME)
            continue;
        TRY(replace(context, formula.names[step->index], &replacements[i]));
        if (!replacements[i])
            return error_no_memory();
        length = length + strlen(replacements[i]) - (step->end - step->start);
        if (length > FORMULA_MOST_LENGTH)
            return error_set(E2BIG, "written out, the formula has more than %d characters",
                             FORMULA_MOST_LENGTH);
    }
    char *end = ARENA_NEW(arena, char, length + 1);
    if (!(*result = end))
        return error_no_memory();
    /* The steps push names in the order of the text. */
    for (size_t i = 0; i < formula.step_count; i++) {
        if (!replacements[i])
            continue;
        end = stpcpy(mempcpy(end, text + copied, formula.steps[i].start - copied), replacements[i]);
        copied = formula.steps[i].end;
    }
    stpcpy(end, text + copied);
    return 0;
}
