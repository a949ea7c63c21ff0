#include "results/result.h"

#include <stdlib.h>
#include <time.h>

#include "support/error.h"
#include "support/job.h"
#include "support/text.h"

const char *run_step_noun(const struct run *run)
{
    return run->rank >= 0 && run->rank_count == run->step ? "rank" : "CPU";
}

struct cw_result *result_new(void)
{
    return calloc(1, sizeof(struct cw_result));
}

void result_free(struct cw_result *result)
{
    if (result)
        arena_release(&result->arena);
    free(result);
}

int result_take_runs(struct cw_result *result, struct cw_result *other)
{
    arena_adopt(&result->arena, &other->arena);
    for (size_t i = 0; i < other->run_count; i++)
        TRY(ARENA_PUSH(&result->arena, result->runs, result->run_count, other->runs[i]));
    result->is_job |= other->is_job;
    *other = (struct cw_result){0};
    return 0;
}

struct run *result_add_run(struct cw_result *result)
{
    struct run *run = ARENA_NEW(&result->arena, struct run, 1);
    struct run **slot = run ? ARENA_APPEND(&result->arena, result->runs, result->run_count) : NULL;
    if (!slot)
        return NULL;
    run->rank = -1;
    return *slot = run;
}

static int summarise_cores(struct arena *arena, const struct cw_machine *machine,
                           struct machine_summary *summary)
{
    unsigned *numbers = ARENA_NEW(arena, unsigned, machine->cpu_count);
    if (!numbers)
        return error_no_memory();
    for (size_t first = 0, end = 0; first < machine->cpu_count; first = end) {
        for (; end < machine->cpu_count && machine->cpus[end].core == machine->cpus[first].core;
             end++)
            numbers[end] = machine->cpus[end].os_index;
        const char **core = ARENA_APPEND(arena, summary->cores, summary->core_count);
        struct cpu_list threads = {numbers + first, end - first};
        if (!core || !(*core = cpu_list_text(arena, &threads)))
            return error_no_memory();
    }
    return 0;
}

static int summarise_machine(struct arena *arena, const struct cw_machine *machine,
                             const char *family, struct machine_summary *summary)
{
    *summary = (struct machine_summary){
        .architecture = text_printable(arena, machine->identity.architecture),
        .brand = text_printable(arena, machine->identity.brand),
        .family = text_printable(arena, family),
        .nodes = (unsigned)machine->node_count,
        .domains = ARENA_NEW(arena, struct named_cpus, machine->domain_count),
        .domain_count = machine->domain_count,
    };
    if (!summary->architecture || !summary->brand || !summary->family || !summary->domains)
        return error_no_memory();
    for (size_t i = 0; i < machine->domain_count; i++) {
        const struct domain *domain = &machine->domains[i];
        struct idset online = {0};
        TRY(idset_add_list(arena, &online, &domain->online));
        summary->sockets += domain->letter == 'S';
        summary->domains[i] =
            (struct named_cpus){arena_strdup(arena, domain->name), idset_text(arena, &online)};
        if (!summary->domains[i].name || !summary->domains[i].cpus)
            return error_no_memory();
    }
    return summarise_cores(arena, machine, summary);
}

static int copy_command(struct arena *arena, char *const *command, const char ***copy)
{
    size_t count = 0;
    while (command[count])
        count++;
    if (!(*copy = ARENA_NEW(arena, const char *, count + 1)))
        return error_no_memory();
    for (size_t i = 0; i < count; i++)
        if (!((*copy)[i] = text_printable(arena, command[i])))
            return error_no_memory();
    return 0;
}

int run_describe(struct cw_result *result, struct run *run, const struct cw_machine *machine,
                 const char *cpu_family, char *const *command)
{
    struct arena *arena = &result->arena;
    char started[32];
    struct tm utc;
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    run->started = arena_strdup(arena, started);
    run->host = job_host(arena);
    struct rank rank = job_member();
    run->rank = rank.number;
    run->rank_count = rank.count;
    run->launch = rank.number >= 0 ? job_launch_id(arena) : NULL;
    if (!run->started || !run->host)
        return error_no_memory();
    if (command)
        TRY(copy_command(arena, command, &run->command));
    return summarise_machine(arena, machine, cpu_family, &run->machine);
}

static bool has_group(const struct run *run, const char *name)
{
    for (size_t i = 0; i < run->group_count; i++)
        if (strcmp(run->groups[i].name, name) == 0)
            return true;
    return false;
}

int run_add_group(struct cw_result *result, struct run *run, const struct group *group)
{
    struct group copy;
    TRY(group_copy(&result->arena, &copy, group));
    const char *name = copy.name;
    for (unsigned number = 2; has_group(run, copy.name); number++)
        if (!(copy.name = arena_printf(&result->arena, "%s-%u", name, number)))
            return error_no_memory();
    TRY(ARENA_PUSH(&result->arena, run->groups, run->group_count, copy));
    return (int)run->group_count - 1;
}

const char *name_without_prefix(const char *region)
{
    const char *colon = strchr(region, ':');
    return colon ? colon + 1 : region;
}

int run_take_groups(struct cw_result *result, struct run *run, const struct run *other)
{
    for (size_t i = 0; i < other->section_count; i++) {
        TRY(ARENA_PUSH(&result->arena, run->sections, run->section_count, other->sections[i]));
        run->sections[run->section_count - 1].group += run->group_count;
    }
    for (size_t i = 0; i < other->group_count; i++)
        TRY(run_add_group(result, run, &other->groups[i]));
    return 0;
}

static int widen_rows(struct arena *arena, struct section *section, size_t event_count)
{
    for (struct row *row = section->rows; row < section->rows + section->row_count; row++) {
        struct count *counts = ARENA_NEW(arena, struct count, event_count + 1);
        if (!counts)
            return error_no_memory();
        row->counts = memcpy(counts, row->counts, event_count * sizeof *counts);
    }
    return 0;
}

int run_add_event(struct cw_result *result, struct run *run, size_t group,
                  const struct event *event)
{
    for (size_t i = 0; i < run->section_count; i++)
        if (run->sections[i].group == group)
            TRY(widen_rows(&result->arena, &run->sections[i], run->groups[group].event_count));
    return group_add_event(&result->arena, &run->groups[group], event);
}

int run_add_notice(struct cw_result *result, struct run *run, const struct notice *notice)
{
    struct notice copy;
    TRY(notice_copy(&result->arena, &copy, notice));
    struct notice *slot = ARENA_APPEND(&result->arena, run->notices, run->notice_count);
    if (!slot)
        return error_no_memory();
    *slot = copy;
    return 0;
}

struct section *run_add_section(struct cw_result *result, struct run *run, size_t group,
                                const char *region)
{
    if (region && !(region = text_printable(&result->arena, region)))
        return NULL;
    struct section *section = ARENA_APPEND(&result->arena, run->sections, run->section_count);
    if (section)
        *section = (struct section){.group = group, .region = region};
    return section;
}

struct row *section_add_row(struct cw_result *result, const struct run *run,
                            struct section *section, enum scope_kind kind, const char *scope)
{
    struct arena *arena = &result->arena;
    struct row filled = {
        .kind = kind,
        .scope = kind == SCOPE_WHOLE ? "total" : text_printable(arena, scope),
        .cpu = -1,
        .counts = ARENA_NEW(arena, struct count, run->groups[section->group].event_count),
    };
    struct row *row = filled.scope && filled.counts
                          ? ARENA_APPEND(arena, section->rows, section->row_count)
                          : NULL;
    if (row)
        *row = filled;
    return row;
}

int section_add_shortfall(struct cw_result *result, const struct run *run, struct section *section,
                          size_t event, const struct gap *gap)
{
    struct row *row = section->row_count ? &section->rows[section->row_count - 1] : NULL;
    if (!row || row->kind != SCOPE_WHOLE || row->counts[event].status)
        row = section_add_row(result, run, section, SCOPE_WHOLE, NULL);
    if (!row)
        return error_no_memory();
    row->seconds = section->seconds;
    row->counts[event] = count_of_gap(gap);
    return 0;
}
