#include "unit.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "support/csv.h"
#include "support/process.h"
#include "support/suggest.h"
#include "support/text.h"

static void lines_are_the_same_however_they_were_saved(void **state)
{
    (void)state;
    char text[] = "\xEF\xBB\xBF"
                  "one \t\r\n\r\ntwo\rthree\n  four";
    const char *const expected[] = {"one", "", "two", "three", "  four"};
    struct lines lines = lines_of(text);
    for (size_t i = 0; i < LENGTH(expected); i++)
        assert_string_equal(lines_next(&lines), expected[i]);
    assert_null(lines_next(&lines));
    assert_int_equal(lines.number, 5);
}

static void numbers_are_read_whole_or_not_at_all(void **state)
{
    (void)state;
    uint64_t value;
    assert_true(text_to_u64("18446744073709551615", &value) && value == UINT64_MAX);
    assert_true(text_to_u64("0x1F", &value) && value == 31);
    assert_true(text_to_u64("010", &value) && value == 10);
    const char *const bad[] = {"", "-1", " 1", "1x", "0x", "18446744073709551616"};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_false(text_to_u64(bad[i], &value));
    double number;
    assert_true(text_to_double("1.E-06", &number) && number == 1e-6);
    assert_false(text_to_double("1,5", &number) || text_to_double("inf", &number));
}

static void control_bytes_and_broken_utf8_become_visible(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(text_printable(&arena, "größe 测"), "größe 测");
    assert_string_equal(text_printable(&arena, "a\033[1m\n"), "a\\x1b[1m\\x0a");
    assert_string_equal(text_printable(&arena, "\xC0\x80\xED\xA0\x80\xE2"),
                        "\\xc0\\x80\\xed\\xa0\\x80\\xe2");
    assert_string_equal(
        text_shell_line(&arena, (const char *[]){"./a", "b c", "", "it's", "*", NULL}),
        "./a 'b c' '' 'it'\\''s' '*'");
    assert_string_equal(
        text_printable_shell_line(&arena, (const char *[]){"b c", "it's\n1\\", "\xFF", NULL}),
        "'b c' $'it\\047s\\0121\\134' $'\\377'");
    arena_release(&arena);
}

static void csv_cells_stay_text(void **state)
{
    (void)state;
    char row[128] = "";
    FILE *stream = fmemopen(row, sizeof row, "w");
    const char *const cells[] = {"a,b", "say \"x\"", "=1+1", " @x", "-1.5", "-x", NULL};
    csv_write_row(stream, cells, LENGTH(cells));
    fclose(stream);
    assert_string_equal(row, "\"a,b\",\"say \"\"x\"\"\",'=1+1,' @x,-1.5,'-x,\n");
}

static void a_near_name_is_suggested_and_a_far_one_is_not(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"FLOSP_DP", "FLOPS_DP"},
                                    {"flops-sp", "FLOPS_SP"},
                                    {"MEN", "MEM"},
                                    {"BRA", "BRANCH"},
                                    {"ENERGY", ""}};
    const char *const known[] = {"MEM", "FLOPS_DP", "FLOPS_SP", "BRANCH"};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct suggestion suggestion = {.typed = cases[i][0]};
        for (size_t j = 0; j < LENGTH(known); j++)
            suggestion_offer(&suggestion, known[j]);
        assert_string_equal(suggestion.best, cases[i][1]);
    }
}

static void an_item_matches_only_as_a_whole(void **state)
{
    (void)state;
    assert_true(text_has_item(":/a b/lib::/c:", ":", "/a b/lib"));
    assert_true(text_has_item("np mpi-options", " ", "mpi-options"));
    assert_false(text_has_item("np mpi-options", " ", "mpi"));
    assert_false(text_has_item("np mpi", " ", "mpi-options"));
    assert_false(text_has_item("", " ", "np"));
}

static void a_process_may_have_any_name(void **state)
{
    (void)state;
    struct process_stat stat;
    require(prctl(PR_SET_NAME, "(a) Z\nb") == 0);
    assert_true(process_read_stat(getpid(), &stat));
    assert_string_equal(stat.name, "(a) Z\nb");
    assert_int_equal(stat.parent, getppid());
    assert_false(stat.has_ended);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_the_same_however_they_were_saved),
        cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
        cmocka_unit_test(control_bytes_and_broken_utf8_become_visible),
        cmocka_unit_test(csv_cells_stay_text),
        cmocka_unit_test(an_item_matches_only_as_a_whole),
        cmocka_unit_test(a_process_may_have_any_name),
        cmocka_unit_test(a_near_name_is_suggested_and_a_far_one_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
