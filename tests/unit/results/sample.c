#include "sample.h"

#include "unit.h"

struct run *sample_run(struct cw_result *result)
{
    const struct event events[] = {
        {.name = "cpu-cycles"},
        {.name = "instructions"},
        {.name = "lines",
         .shared = true,
         .note = "sees the whole socket",
         .gap = {CW_STATUS_DENIED, "not allowed", "Ask."}},
    };
    const char *const quantities[][2] = {
        {"cycles", "{cpu-cycles}"}, {"instructions", "instructions"}, {"bytes", "64*lines"}};
    const char *const metrics[][2] = {{"Runtime [s]", "time"},
                                      {"CPI", "cycles/instructions"},
                                      {"Memory bandwidth [MBytes/s]", "1E-6*bytes/time"},
                                      {"Intensity", "instructions/bytes"}};
    struct group group = {.name = "TEST"};
    struct arena *arena = &result->arena;
    for (size_t i = 0; i < LENGTH(events); i++)
        assert_ok(group_add_event(arena, &group, &events[i]));
    for (size_t i = 0; i < LENGTH(quantities); i++)
        assert_ok(group_add_quantity(
            arena, &group, &(struct derived){quantities[i][0], .formula.text = quantities[i][1]}));
    for (size_t i = 0; i < LENGTH(metrics); i++)
        assert_ok(group_add_metric(
            arena, &group, &(struct derived){metrics[i][0], .formula.text = metrics[i][1]}));
    group.metrics[group_find_metric(&group, MEMORY_BANDWIDTH_NAME)].is_memory_bandwidth = true;
    struct run *run = result_add_run(result);
    require(run);
    run->host = "node";
    run->seconds = 2;
    assert_ok(run_add_group(result, run, &group));
    sample_section(result, run, NULL);
    return run;
}

struct section *sample_section(struct cw_result *result, struct run *run, const char *region)
{
    struct section *section = run_add_section(result, run, 0, region);
    require(section);
    section->seconds = run->seconds;
    return section;
}

static struct row *add_row(struct cw_result *result, struct run *run, enum scope_kind kind,
                           const char *scope)
{
    struct row *row =
        section_add_row(result, run, &run->sections[run->section_count - 1], kind, scope);
    require(row);
    row->seconds = run->seconds;
    return row;
}

struct row *sample_cpu(struct cw_result *result, struct run *run, const char *scope,
                       uint64_t cycles, uint64_t instructions)
{
    struct row *row = add_row(result, run, SCOPE_CPU, scope);
    row->counts[CYCLES] = count_exact(cycles);
    row->counts[INSTRUCTIONS] = count_exact(instructions);
    return row;
}

struct row *sample_unit(struct cw_result *result, struct run *run, const char *scope,
                        struct count lines)
{
    struct row *row = add_row(result, run, SCOPE_UNIT, scope);
    row->counts[LINES] = lines;
    return row;
}

const struct sheet_line *sample_line(struct cw_result *result, const struct run *run,
                                     const char *name)
{
    struct sheet sheet;
    assert_ok(
        sheet_of_section(&result->arena, run, &run->sections[run->section_count - 1], &sheet));
    const struct sheet_line *line = sheet_find_line(&sheet, name);
    require(line);
    return line;
}
