#include "unit.h"

#include "analysis/export.h"
#include "results/store.h"
#include "sample.h"

static char *written(int (*write)(FILE *, const struct cw_result *), const struct cw_result *result)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(write(stream, result));
    fclose(stream);
    return text;
}

static struct cw_result *awkward_result(void)
{
    struct cw_result *result = result_new();
    struct run *run = sample_run(result);
    sample_cpu(result, run, "cpu0", (1ULL << 53) + 1, UINT64_MAX);
    sample_unit(result, run, "S0", (struct count){.status = CW_STATUS_DENIED});
    sample_section(result, run, "a \"b\", c\xff")->parent = "outer";
    sample_cpu(result, run, "cpu0", 0, 0)->calls = 7;
    sample_unit(result, run, "S0", count_scaled(100, 1000000, 3000000));
    const struct notice notice = {
        "slow",
        true,
        "{region} took {seconds} s.",
        {{"region", .word = "{seconds}"}, {"seconds", 0.25, .decimals = 3}}};
    assert_ok(run_add_notice(result, run, &notice));
    return result;
}

static void a_stored_result_reads_back_whole(void **state)
{
    (void)state;
    struct cw_result *result = awkward_result(), *copy = result_new();
    char *json = written(result_write_json, result);
    assert_ok(result_read_json(copy, json, strlen(json)));
    char *again = written(result_write_json, copy), *csv = written(result_write_csv, copy);
    assert_string_equal(again, json);
    assert_contains(again, "\"text\": \"{seconds} took 0.250 s.\"");
    assert_string_equal(copy->runs[0]->notices[0].code, "slow");
    assert_contains(json, "\"count\":9007199254740993");
    assert_contains(csv, "node,,,TEST,,cpu0,event,instructions,18446744073709551615,,measured,,\n");
    assert_contains(csv, ",total,metric,Intensity,,,denied,,not allowed. Ask.\n");
    assert_contains(csv, "\"a \"\"b\"\", c\\xff\",TEST,,S0,event,lines,300,,scaled,0.3333,");
    assert_contains(csv, ",total,metric,Calls,7,");
    free(json);
    free(again);
    free(csv);
    result_free(result);
    result_free(copy);
}

static int write_dense(FILE *stream, const struct cw_result *result)
{
    return result_write_json_as(stream, result, JSON_DENSE);
}

static void the_dense_form_gives_the_full_one_again(void **state)
{
    (void)state;
    struct cw_result *result = awkward_result(), *copy = result_new();
    char *full = written(result_write_json, result), *dense = written(write_dense, result);
    assert_contains(dense, "\"counts\":[9007199254740993,\"18446744073709551615\"]");
    for (size_t size = 1; size < strlen(dense) - 1; size++)
        assert_refused(result_read_json(copy, dense, size), "cut short");
    assert_ok(result_read_json(copy, dense, strlen(dense)));
    char *again = written(result_write_json, copy);
    assert_string_equal(again, full);
    free(full);
    free(dense);
    free(again);
    result_free(result);
    result_free(copy);
}

static void every_cut_is_refused_and_adds_no_run(void **state)
{
    (void)state;
    struct cw_result *result = awkward_result(), *copy = result_new();
    char *json = written(result_write_json, result);
    for (size_t size = 1; size < strlen(json) - 1; size += 37)
        assert_refused(result_read_json(copy, json, size), "cut short");
    assert_int_equal(copy->run_count, 0);
    free(json);
    result_free(result);
    result_free(copy);
}

static int write_timeline(FILE *stream, const struct cw_result *result)
{
    const struct run *run = result->runs[0];
    TRY(result_stream_start(stream, &(struct run){.groups = run->groups, .group_count = 1}));
    TRY(result_stream_interval(stream, run, &run->sections[1]));
    return result_stream_end(stream, run);
}

static void a_timeline_reads_back_with_or_without_its_end(void **state)
{
    (void)state;
    struct cw_result *result = result_new(), *copy = result_new();
    struct run *run = sample_run(result);
    struct section *interval = sample_section(result, run, NULL);
    interval->is_interval = true;
    interval->end_time = 0.5;
    sample_cpu(result, run, "cpu0", 5, 6);
    char *lines = written(write_timeline, result);
    assert_ok(result_read_json(copy, lines, strlen(lines)));
    assert_ok(result_read_json(copy, lines, strlen(lines) - 50));
    require(copy->run_count == 2);
    assert_true(copy->runs[0]->section_count == 2 && !copy->runs[0]->is_cut);
    assert_true(copy->runs[1]->section_count == 1 && copy->runs[1]->is_cut);
    assert_int_equal(copy->runs[1]->sections[0].rows[0].counts[INSTRUCTIONS].value, 6);
    free(lines);
    result_free(result);
    result_free(copy);
}

static void other_documents_are_refused_by_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "it is empty"},
        {"host,rank\n1,2\n", "not a stored result"},
        {"{}", "not a stored result"},
        {"{\"format\":\"corewise-result\",\"version\":3,\"runs\":[]}", "use a newer release"},
        {"{\"format\":\"corewise-result\",\"version\":1,\"runs\":[{}]}", "a run is malformed"},
    };
    struct cw_result *result = result_new();
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(result_read_json(result, cases[i][0], strlen(cases[i][0])), cases[i][1]);
    result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_result_reads_back_whole),
        cmocka_unit_test(the_dense_form_gives_the_full_one_again),
        cmocka_unit_test(every_cut_is_refused_and_adds_no_run),
        cmocka_unit_test(a_timeline_reads_back_with_or_without_its_end),
        cmocka_unit_test(other_documents_are_refused_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
