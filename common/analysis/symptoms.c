#include "analysis/symptoms.h"

#include <math.h>
#include <string.h>

#include "placement/runtime.h"
#include "support/error.h"
#include "support/status.h"

static const double LEAST_SAVED_SHARE = 0.05, CROWDED_SHARE = 0.15;

static double trusted(const struct value *value)
{
    bool is_sound = status_has_number(value->status) && value->status != CW_STATUS_PARTIAL &&
                    value->margin <= WIDEST_RATIO_ERROR * value->number;
    return is_sound ? value->number : NAN;
}

static double quantity_of(const struct group *group, const struct values *values, const char *name)
{
    size_t index = group_find_quantity(group, name);
    return index == NO_INDEX ? NAN : trusted(&values->quantities[index]);
}

double symptom(const struct symptoms *symptoms, const char *quantity)
{
    return quantity_of(symptoms->run->groups, &symptoms->whole, quantity);
}

double symptom_in(const struct symptoms *symptoms, const struct section *function,
                  const char *quantity)
{
    struct arena scratch = {0};
    struct values values;
    double number = evaluate_total(&scratch, symptoms->run, function, &values) < 0
                        ? NAN
                        : quantity_of(&symptoms->run->groups[function->group], &values, quantity);
    arena_release(&scratch);
    return number;
}

double section_timing(const struct run *run, const struct section *section, enum timing timing)
{
    const struct group *group = &run->groups[section->group];
    size_t event = timing_event(group, timing);
    struct count count = event == NO_INDEX ? (struct count){0} : section_total(section, event);
    if (count.status != CW_STATUS_MEASURED && count.status != CW_STATUS_SAMPLED)
        return NAN;
    return (double)count.value / (group->events[event].unit ? 1e9 : 1);
}

double timings_process_count(const double timings[TIMING_COUNT])
{
    return fmax(timings[TIMING_RANKS],
                ceil(timings[TIMING_ELAPSED] / timings[TIMING_LONGEST] - 0.01));
}

bool is_own_function(const struct section *section)
{
    return section->sampled == SAMPLED_FUNCTION && !section->parent && section->library &&
           runtime_of_library(section->library) != RUNTIME_OPENMP;
}

const char *function_with_most(const struct symptoms *symptoms, const char *quantity)
{
    const struct run *run = symptoms->run;
    const char *name = NULL;
    double most = 0;
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++) {
        double amount = is_own_function(it) ? symptom_in(symptoms, it, quantity) : 0;
        if (amount > most) {
            most = amount;
            name = name_without_prefix(it->region);
        }
    }
    return name;
}

double own_user_seconds(const struct symptoms *symptoms)
{
    const struct run *run = symptoms->run;
    double seconds = symptoms->user;
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++)
        if (it->sampled == SAMPLED_FUNCTION && it->library && !is_own_function(it))
            seconds -= fmax(0, symptom_in(symptoms, it, "cpu_seconds"));
    return seconds;
}

bool saves_enough(const struct symptoms *symptoms, double seconds)
{
    return seconds >= LEAST_SAVED_SHARE * symptoms->seconds;
}

int symptoms_report(struct symptoms *symptoms, struct finding finding)
{
    if (!finding.is_fault && !saves_enough(symptoms, finding.saving))
        return 0;
    finding.saving = fmin(fmax(0, finding.saving), symptoms->seconds);
    finding.rank = symptoms->run->rank;
    finding.rank_count = 1;
    return ARENA_PUSH(symptoms->arena, symptoms->findings, symptoms->finding_count, finding);
}

static int find_cpus(struct symptoms *symptoms)
{
    const struct run *run = symptoms->run;
    if (run->pinned)
        return idset_add_list(symptoms->arena, &symptoms->cpus, &run->cpus);
    if (run->inherited)
        return idset_add_text(symptoms->arena, &symptoms->cpus, run->inherited);
    for (size_t i = 0; i < run->machine.core_count; i++)
        TRY(idset_add_text(symptoms->arena, &symptoms->cpus, run->machine.cores[i]));
    return 0;
}

/* Of several ranks in one run, the others have waited for this one. */
static double shortest_row(const struct section *section)
{
    double seconds = section->seconds;
    for (size_t i = 0; i < section->row_count; i++)
        seconds = section->rows[i].calls ? fmin(seconds, section->rows[i].seconds) : seconds;
    return seconds;
}

/* MPI sleeps and sets up memory as it starts, which no change to the program would mend. */
static void read_regions(struct symptoms *symptoms)
{
    const struct run *run = symptoms->run;
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++) {
        if (it->origin == ORIGIN_MPI_START_UP) {
            size_t clock = group_find_event(&run->groups[it->group], PROFILE_CLOCK);
            symptoms->seconds -= shortest_row(it);
            symptoms->system -=
                clock == NO_INDEX ? 0 : (double)section_total(it, clock).value / 1e9;
        }
        for (enum timing timing = 0; !it->region && timing < TIMING_COUNT; timing++) {
            size_t event = timing_event(&run->groups[it->group], timing);
            if (timing >= TIMING_ELAPSED && event != NO_INDEX &&
                isnan(symptoms->timings[timing] = section_timing(run, it, timing)))
                symptoms->blind_spots |= BLIND_RUNTIME;
        }
    }
    symptoms->system = symptoms->system < 0 ? 0 : symptoms->system;
}

static bool misses_a_runtime(const struct run *run)
{
    static const char *const codes[] = {"no-adapters", "other-ompt-tool", "ompt-off",
                                        "other-pmpi-tool"};
    for (size_t i = 0; i < run->notice_count * LENGTH(codes); i++) {
        const char *code = run->notices[i / LENGTH(codes)].code;
        if (code && strcmp(code, codes[i % LENGTH(codes)]) == 0)
            return true;
    }
    return false;
}

int symptoms_gather(struct arena *arena, const struct run *run, struct symptoms *symptoms)
{
    *symptoms = (struct symptoms){arena, run, .seconds = run->seconds};
    if (!run->section_count || run->sections->group || run->sections->region)
        return error_set(EINVAL, "the result lacks the totals that advice needs");
    TRY(evaluate_total(arena, run, run->sections, &symptoms->whole));
    TRY(find_cpus(symptoms));
    for (enum timing timing = 0; timing < TIMING_COUNT; timing++)
        symptoms->timings[timing] = NAN;
    symptoms->user = symptom(symptoms, "user_seconds");
    symptoms->system = symptom(symptoms, "system_seconds");
    symptoms->waited = symptom(symptoms, "waiting_seconds");
    double used = symptoms->user + symptoms->system;
    read_regions(symptoms);
    double in_mpi = symptoms->timings[TIMING_ELAPSED] - symptoms->timings[TIMING_RANKS_BUSY];
    symptoms->blocked = symptoms->seconds - used - symptoms->waited - (isnan(in_mpi) ? 0 : in_mpi);
    symptoms->width = fmax(1, used / run->seconds);
    symptoms->demand = (used + symptoms->waited) / run->seconds;
    size_t waiting = group_find_quantity(run->groups, "waiting_seconds");
    double seen = waiting == NO_INDEX ? 1 : symptoms->whole.quantities[waiting].coverage;
    symptoms->seen_demand = (used + seen * symptoms->waited) / run->seconds;
    symptoms->is_crowded = symptoms->waited > CROWDED_SHARE * fmax(used, run->seconds);
    symptoms->blind_spots |= (isnan(symptoms->blocked) ? BLIND_ACCOUNTS : 0) |
                             (misses_a_runtime(run) ? BLIND_RUNTIME : 0) |
                             (run->profile ? 0 : BLIND_PROFILE) |
                             (run->audit ? 0 : BLIND_PLACEMENT);
    return 0;
}
