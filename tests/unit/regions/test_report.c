/* From a ledger's bytes to a result, whatever a program has done to them. */
#include "unit.h"

#include <corewise/marker.h>

#include "analysis/export.h"
#include "regions/briefing.h"
#include "regions/report.h"
#include "regions/session.h"
#include "results/store.h"

static struct arena arena;
static struct layout layout;
static unsigned char *sound_bytes;
static size_t sound_size, briefing_end;

static int record_a_ledger(void **state)
{
    (void)state;
    const char *groups[] = {"page-faults", "task-clock", NULL};
    assert_ok(cw_marker_open(
        &(struct cw_marker_options){.size = sizeof(struct cw_marker_options), .groups = groups}));
    cw_region_start("outer");
    cw_region_start("inner");
    cw_region_declare("inner", 1, 1);
    cw_region_stop("inner");
    cw_marker_next_group();
    cw_region_stop("outer");
    const struct plan *plan;
    assert_ok(briefing_read_plan(&arena, session_current->map.ledger, &plan, &(struct idset){0}));
    assert_ok(layout_make(&arena, plan, &layout));
    briefing_end = sizeof(struct ledger) + strlen(ledger_briefing(session_current->map.ledger));
    assert_ok(ledger_copy(&arena, &session_current->map, (void **)&sound_bytes, &sound_size));
    return cw_marker_close(NULL);
}

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

/* Reports a copy of just that size, so that a sanitizer sees any read beyond it. */
static struct cw_result *report_of(const unsigned char *bytes, size_t size)
{
    struct cw_result *result = result_new();
    const char *run = strchr(ledger_briefing((const struct ledger *)sound_bytes), '\n');
    void *copy = malloc(size + !size);
    require(result && copy);
    assert_ok(result_read_json(result, run, strlen(run)));
    for (size_t group = 0; group < layout.group_count; group++)
        require(run_add_section(result, result->runs[0], group, NULL));
    struct ledger_report report = {&layout, 1e-9, 0, result, .run = result->runs[0]};
    assert_ok(report_ledger_copy(&report, memcpy(copy, bytes, size), size));
    free(copy);
    return result;
}

static bool says_overwritten(const struct cw_result *result)
{
    const struct run *run = result->runs[0];
    return run->notice_count && strcmp(run->notices[0].code, "regions-overwritten") == 0;
}

static void a_sound_ledger_gives_the_whole_runs_and_then_the_regions(void **state)
{
    (void)state;
    struct cw_result *result = report_of(sound_bytes, sound_size);
    const struct run *run = result->runs[0];
    assert_int_equal(run->section_count, 5);
    assert_null(run->sections[1].region);
    assert_string_equal(run->sections[3].region, "outer");
    assert_string_equal(run->sections[4].parent, "outer");
    assert_false(says_overwritten(result));
    result_free(result);
}

static void a_ledger_that_is_cut_short_is_called_damaged(void **state)
{
    (void)state;
    size_t first_thread = ((const struct ledger *)sound_bytes)->threads;
    const size_t sizes[] = {0, 8, sizeof(struct ledger), first_thread + 8, sound_size - 256};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        struct cw_result *result = report_of(sound_bytes, sizes[i]);
        assert_true(says_overwritten(result));
        result_free(result);
    }
}

static void a_list_that_leads_back_into_itself_ends(void **state)
{
    (void)state;
    struct ledger *ledger = arena_copy(&arena, sound_bytes, sound_size / 8, 8);
    require(ledger);
    ((struct ledger_thread *)ledger_at(ledger, ledger->threads))->next = ledger->threads;
    struct cw_result *result = report_of((unsigned char *)ledger, sound_size);
    assert_true(says_overwritten(result));
    result_free(result);
}

static void any_word_may_be_overwritten(void **state)
{
    (void)state;
    const struct ledger *header = (const struct ledger *)sound_bytes;
    const uint32_t values[] = {UINT32_MAX, header->threads, (uint32_t)sound_size - 64};
    FILE *sink = fopen("/dev/null", "w");
    require(sink);
    for (size_t at = 0; at < sound_size; at += sizeof(uint32_t)) {
        if (at >= offsetof(struct ledger, groups[2]) && at <= briefing_end)
            continue;
        uint32_t *word = (uint32_t *)(sound_bytes + at), sound = *word;
        for (size_t i = 0; i < LENGTH(values); i++) {
            *word = values[i];
            struct cw_result *result = report_of(sound_bytes, sound_size);
            assert_ok(result_write_csv(sink, result));
            assert_ok(result_write_json(sink, result));
            result_free(result);
        }
        *word = sound;
    }
    fclose(sink);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_ledger_gives_the_whole_runs_and_then_the_regions),
        cmocka_unit_test(a_ledger_that_is_cut_short_is_called_damaged),
        cmocka_unit_test(a_list_that_leads_back_into_itself_ends),
        cmocka_unit_test(any_word_may_be_overwritten),
    };
    return cmocka_run_group_tests(tests, record_a_ledger, release);
}
