#include "run/tally.h"

#include <string.h>

#include "support/clock.h"
#include "support/error.h"
#include "support/status.h"

/* The kernel's clock for events and the monotonic one may differ by this much. */
enum { CLOCK_SLACK_NS = 2000000 };

static int add_site(struct tally *tally, struct site_list *list, enum scope_kind kind,
                    const char *scope, struct meter_request request)
{
    struct plan *plan = list == &tally->clocks ? &tally->no_events : tally->plan;
    struct site site = {.kind = kind, .scope = scope};
    request.rotates = plan->group_count > 1;
    TRY(meter_open(plan, &request, &site.meter));
    if (site.meter.error == -ESRCH) {
        meter_close(&site.meter);
        return 0;
    }
    site.marked = ARENA_NEW(&site.meter.arena, uint64_t, site.meter.word_count);
    site.latest = ARENA_NEW(&site.meter.arena, uint64_t, site.meter.word_count);
    struct site *slot = scope && site.marked && site.latest
                            ? ARENA_APPEND(&tally->arena, list->items, list->count)
                            : NULL;
    if (!slot) {
        meter_close(&site.meter);
        return error_no_memory();
    }
    *slot = site;
    return 0;
}

static int add_cpu_site(struct tally *tally, struct target target)
{
    struct meter_request request = {.target = target, .timed = true};
    if (!tally->cpu_rows)
        return add_site(tally, &tally->sites, SCOPE_WHOLE, "", request);
    return add_site(tally, &tally->sites, SCOPE_CPU,
                    arena_printf(&tally->arena, "cpu%d", target.cpu), request);
}

int tally_open_tasks(struct tally *tally, const pid_t *tasks, size_t count, enum start start,
                     bool thread_rows)
{
    for (size_t cpu = 0; cpu < tally->cpus.count; cpu++)
        for (size_t i = 0; i < count; i++)
            TRY(add_cpu_site(tally, (struct target){.task = tasks[i],
                                                    .cpu = (int)tally->cpus.cpus[cpu],
                                                    .inherit = true,
                                                    .start = start}));
    for (size_t i = 0; i < count; i++) {
        struct meter_request anywhere = {
            .target = {.task = tasks[i], .cpu = ANY_CPU, .inherit = true, .start = start},
            .timed = true,
        };
        if (!tally->cpus.count && thread_rows)
            TRY(add_site(tally, &tally->sites, SCOPE_THREAD,
                         arena_printf(&tally->arena, "thread%d", (int)tasks[i]), anywhere));
        else if (!tally->cpus.count)
            TRY(add_site(tally, &tally->sites, SCOPE_WHOLE, "", anywhere));
        else if (tally->watches_outside)
            TRY(add_site(tally, &tally->clocks, SCOPE_WHOLE, "", anywhere));
    }
    return 0;
}

int tally_open_cpus(struct tally *tally)
{
    for (size_t i = 0; i < tally->cpus.count; i++)
        TRY(add_cpu_site(tally,
                         (struct target){.task = ALL_TASKS, .cpu = (int)tally->cpus.cpus[i]}));
    return 0;
}

int tally_open_units(struct tally *tally)
{
    const char **units;
    size_t count;
    TRY(plan_units(&tally->arena, tally->plan, &units, &count));
    for (size_t i = 0; i < count; i++)
        TRY(add_site(tally, &tally->sites, SCOPE_UNIT, units[i],
                     (struct meter_request){.target = {.task = ALL_TASKS, .cpu = ANY_CPU},
                                            .unit = units[i]}));
    return 0;
}

static void close_sites(struct site_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        meter_close(&list->items[i].meter);
    *list = (struct site_list){0};
}

void tally_close(struct tally *tally)
{
    close_sites(&tally->sites);
    close_sites(&tally->clocks);
    arena_release(&tally->arena);
}

bool tally_counts_anything(const struct tally *tally)
{
    for (size_t i = 0; i < tally->sites.count; i++)
        for (size_t j = 0; j < tally->sites.items[i].meter.gauge_count; j++)
            if (!tally->sites.items[i].meter.gauges[j].fault)
                return true;
    return false;
}

static void switch_sites(struct site_list *list, size_t group, bool on, bool exec_does_it)
{
    for (size_t i = 0; i < list->count; i++) {
        struct meter *meter = &list->items[i].meter;
        if (!exec_does_it || meter->request.target.start != START_ON_EXEC)
            meter_switch(meter, group, on);
    }
}

/* The clocks run within the time of the sites, so what they have beyond it was really elsewhere. */
void tally_switch(struct tally *tally, size_t group, bool on, bool exec_does_it)
{
    if (!on) {
        tally->surely_on_ns += clock_now_ns() - tally->on_since_ns;
        switch_sites(&tally->clocks, group, false, exec_does_it);
    }
    switch_sites(&tally->sites, group, on, exec_does_it);
    if (on)
        switch_sites(&tally->clocks, group, true, exec_does_it);
    tally->on_since_ns = on ? clock_now_ns() : 0;
}

void tally_rotate(struct tally *tally, size_t from, size_t to)
{
    for (size_t i = 0; i < tally->sites.count; i++)
        meter_rotate(&tally->sites.items[i].meter, from, to);
}

/* A CPU's events stop for good when it goes offline, and their times stop with them. */
static bool has_stopped(const struct site *site, uint64_t on_ns)
{
    const struct meter *meter = &site->meter;
    return meter->request.target.task == ALL_TASKS && !meter->request.unit &&
           meter->bases[0].descriptor >= 0 &&
           meter_time_ns(meter, site->latest) + CLOCK_SLACK_NS < on_ns - on_ns / 100;
}

/* The sum of the tasks' times, or false unless each meter has one. */
static bool sum_times(const struct site_list *list, uint64_t *ns)
{
    *ns = 0;
    for (const struct site *site = list->items; site < list->items + list->count; site++) {
        if (site->meter.request.unit)
            continue;
        if (site->meter.bases[0].descriptor < 0)
            return false;
        *ns += meter_time_ns(&site->meter, site->latest);
    }
    return true;
}

bool tally_task_time(const struct tally *tally, uint64_t *ns)
{
    return sum_times(tally->clocks.count ? &tally->clocks : &tally->sites, ns);
}

void tally_read(struct tally *tally)
{
    uint64_t on_ns =
        tally->surely_on_ns + (tally->on_since_ns ? clock_now_ns() - tally->on_since_ns : 0);
    for (size_t i = 0; i < tally->clocks.count; i++)
        meter_read(&tally->clocks.items[i].meter, ALL_GROUPS, tally->clocks.items[i].latest);
    for (size_t i = 0; i < tally->sites.count; i++) {
        struct site *site = &tally->sites.items[i];
        meter_read(&site->meter, ALL_GROUPS, site->latest);
        site->went_offline |= has_stopped(site, on_ns);
    }
}

void tally_mark(struct tally *tally)
{
    for (size_t i = 0; i < tally->sites.count; i++) {
        struct site *site = &tally->sites.items[i];
        memcpy(site->marked, site->latest, site->meter.word_count * sizeof *site->marked);
    }
}

double tally_share_outside(const struct tally *tally)
{
    uint64_t anywhere, inside;
    if (!sum_times(&tally->clocks, &anywhere) || !sum_times(&tally->sites, &inside))
        return 0;
    return anywhere > inside ? (double)(anywhere - inside) / (double)anywhere : 0;
}

/* A section in the making. */
struct rows {
    struct cw_result *result;
    const struct run *run;
    struct section *section;
    struct arena scratch;
    size_t event_count;
    bool detached;
};

static int add_site_counts(struct rows *rows, const struct site *site, const char *box,
                           struct count_sum *sums)
{
    const struct meter *meter = &site->meter;
    bool is_interval = rows->section->is_interval;
    struct selection selection = {rows->section->group, meter->request.rotates && !is_interval,
                                  box};
    uint64_t *difference = ARENA_NEW(&rows->scratch, uint64_t, meter->word_count);
    if (!difference)
        return error_no_memory();
    meter_add_difference(meter, is_interval ? site->marked : NULL, site->latest, difference);
    bool lost = site->went_offline || (rows->detached && !meter->request.unit);
    for (size_t event = 0; event < rows->event_count; event++) {
        struct count count = meter_count(meter, &selection, event, difference);
        if (lost && count.status && !status_is_refusal(count.status))
            count = (struct count){.status = CW_STATUS_NOT_COUNTED};
        count_sum_add(&sums[event], &count);
    }
    return 0;
}

/* One row from the sites, or from one box of theirs; none if they have nothing of the group. */
static int add_row(struct rows *rows, const struct site *sites, size_t count, const char *box)
{
    struct count_sum *sums = ARENA_NEW(&rows->scratch, struct count_sum, rows->event_count);
    const char *scope =
        box ? arena_printf(&rows->scratch, "%s/%s", sites->scope, box) : sites->scope;
    if (!sums || !scope)
        return error_no_memory();
    for (size_t i = 0; i < count; i++)
        TRY(add_site_counts(rows, &sites[i], box, sums));
    struct row *row = section_add_row(rows->result, rows->run, rows->section,
                                      box ? SCOPE_BOX : sites->kind, scope);
    if (!row)
        return error_no_memory();
    row->seconds = rows->section->seconds;
    row->cpu = sites->kind == SCOPE_CPU ? sites->meter.request.target.cpu : -1;
    bool has_counts = false;
    for (size_t event = 0; event < rows->event_count; event++) {
        row->counts[event] = count_sum_result(&sums[event]);
        has_counts |= row->counts[event].status != CW_STATUS_NONE;
    }
    if (!has_counts && sites->kind == SCOPE_UNIT)
        rows->section->row_count--;
    return 0;
}

static int add_box_rows(struct rows *rows, const struct site *site)
{
    const struct gauge *gauges = site->meter.gauges;
    for (size_t i = 0; i < site->meter.gauge_count; i++) {
        size_t first = 0;
        while (strcmp(gauges[first].batch->pmu, gauges[i].batch->pmu) != 0)
            first++;
        if (first == i)
            TRY(add_row(rows, site, 1, gauges[i].batch->pmu));
    }
    return 0;
}

static int add_all_rows(struct rows *rows, const struct tally *tally)
{
    const struct site *sites = tally->sites.items;
    for (size_t first = 0, end = 0; first < tally->sites.count; first = end) {
        while (end < tally->sites.count && strcmp(sites[end].scope, sites[first].scope) == 0)
            end++;
        TRY(add_row(rows, &sites[first], end - first, NULL));
    }
    for (size_t i = 0; tally->boxes && i < tally->sites.count; i++)
        if (sites[i].kind == SCOPE_UNIT)
            TRY(add_box_rows(rows, &sites[i]));
    return 0;
}

int tally_add_rows(struct tally *tally, struct cw_result *result, const struct run *run,
                   struct section *section)
{
    struct rows rows = {result,         run, section, {0}, run->groups[section->group].event_count,
                        tally->detached};
    int status = add_all_rows(&rows, tally);
    arena_release(&rows.scratch);
    return status;
}
