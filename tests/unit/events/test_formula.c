#include "unit.h"

#include <errno.h>
#include <math.h>

#include "events/formula.h"

static struct arena arena;

static double value_of(const char *text)
{
    struct formula formula;
    assert_ok(formula_parse(&arena, text, &formula));
    return formula_evaluate(&formula, (const double[]){6, 3, 0});
}

static void operators_bind_as_in_arithmetic(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1+2*3", 7},
        {"(1+2)*3", 9},
        {"8/4/2", 1},
        {"1-2-3", -4},
        {"2^3^2", 512},
        {"-2^2", -4},
        {"2^-1", 0.5},
        {"7%4", 3},
        {"a/b+a", 8},
        {" 1.E06 * 1E-6 ", 1},
        {"min(a,b,4)", 3},
        {"1+MAX(a,sum(b,b,b))*2", 19},
        {"median(1,9,2,4)", 3},
        {"var(1,3)", 1},
        {"avg(a)", 6},
        {"sqrt(abs(-16))", 4},
        {"{task-clock}-PMC0:UMASK=0x1", 3},
        {"-(1.E1 % 4) + max(1, 5, 2) * SQRT(4)", 8},
        {"PMC0:UMASK=0x1 - {a-b} * PMC0:UMASK=0x1", -12},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        if (fabs(value_of(cases[i].text) - cases[i].value) > 1e-12 ||
            isnan(value_of(cases[i].text)))
            fail_msg("%s gives %g", cases[i].text, value_of(cases[i].text));
}

static void a_division_by_zero_cannot_be_hidden(void **state)
{
    (void)state;
    const char *const texts[] = {"0/0", "1/0", "1/(1/0)", "max(0,0/0)", "min(1,1/0)", "0*log(0)"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_true(isnan(value_of(texts[i])));
}

static void mistakes_are_named(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "ends where a number"},
        {"1+", "ends where a number"},
        {"(1", "')'"},
        {"1 2", "an operator at '2'"},
        {"foo(1)", "no function"},
        {"sqrt(1,2)", "')' at ',2)'"},
        {"{a", "'}'"},
        {"{}", "a name"},
        {"1e999", "a number"},
        {"1,5", "an operator"},
    };
    struct formula formula;
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(formula_parse(&arena, cases[i][0], &formula), cases[i][1]);
}

static void limits_are_refused_and_not_overrun(void **state)
{
    (void)state;
    static char text[FORMULA_MOST_LENGTH + 2];
    struct formula formula;
    memset(text, '(', 10000);
    assert_refused(formula_parse(&arena, text, &formula), "nests deeper");
    assert_int_equal(formula_parse(&arena, text, &formula), -E2BIG);
    char *end = stpcpy(text, "sum(1");
    for (int i = 0; i < 2000; i++)
        end = stpcpy(end, ",1");
    stpcpy(end, ")");
    assert_refused(formula_parse(&arena, text, &formula), "open arguments");
    memset(text, '1', FORMULA_MOST_LENGTH + 1);
    assert_refused(formula_parse(&arena, text, &formula), "longer than");
}

static int in_brackets(void *context, const char *name, const char **replacement)
{
    *replacement = arena_printf(context, "[%s]", name);
    return 0;
}

static void a_rewrite_touches_names_only(void **state)
{
    (void)state;
    const char *text;
    assert_ok(
        formula_rewrite(&arena, "1.0E-06*max (E,{a-b})+0x1F/max", in_brackets, &arena, &text));
    assert_string_equal(text, "1.0E-06*max ([E],[a-b])+0x1F/[max]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_arithmetic),
        cmocka_unit_test(a_division_by_zero_cannot_be_hidden),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(limits_are_refused_and_not_overrun),
        cmocka_unit_test(a_rewrite_touches_names_only),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
