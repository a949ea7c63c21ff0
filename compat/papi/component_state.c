#include "component_state.h"

#include "presets.h"
#include "selection.h"
#include "support/file.h"

enum { MOST_CORE_COUNTERS = 32 };

/* The kernel has the last word, in a guest or beside the NMI watchdog, so it is asked. */
static int count_core_counters(void)
{
    static const char ONE_MORE[] = ",instructions";
    char list[MOST_CORE_COUNTERS * sizeof ONE_MORE], *end = list;
    int count = 0;
    for (struct cw_counters *set; engine && count < MOST_CORE_COUNTERS; count++) {
        end = stpcpy(end, ONE_MORE);
        if (engine->open(&(struct event_set_request){list + 1, .flags = CW_COUNT_STRICT}, &set) < 0)
            break;
        cw_counters_close(set);
    }
    return count;
}

int component_counters(enum component_index component)
{
    static _Atomic int of_cores = -1;
    if (component != CORE_COMPONENT) {
        int count = natives_of_component(component)->count;
        return count < MOST_MEMBERS ? count : MOST_MEMBERS;
    }
    if (of_cores < 0)
        of_cores = count_core_counters();
    return of_cores;
}

bool component_reads_directly(void)
{
    static const char *const switches[] = {PMU_FOLDER "/cpu/rdpmc", PMU_FOLDER "/cpu_core/rdpmc",
                                           "/proc/sys/kernel/perf_user_access"};
    long long value = 0;
    for (size_t i = 0; i < LENGTH(switches); i++)
        if (file_read_integer(switches[i], &value))
            break;
    return value > 0;
}

/* The first few events stand for all, as what they lack is permission. */
static int try_shared(enum component_index component, const struct component_events *events)
{
    enum { TRIES = 8 };
    int status = fail_because(PAPI_ENOSUPP, "the kernel offers no %s on this machine",
                              component == RAPL_COMPONENT ? "energy counters" : "shared units");
    for (int code = events->first, tries = 0; code && status < 0 && tries < TRIES;
         code = native_of(code)->next, tries++)
        status = selection_try(&(struct counting_options){0}, code);
    return status;
}

static bool is_planned(const char *name)
{
    int code;
    return !name ||
           (engine && native_code(name, &code) == PAPI_OK && !native_of(code)->facts.has_gap);
}

/* By the plans alone, since tools ask for this as they start. */
static int count_presets(void)
{
    int count = 0;
    for (const struct preset *preset = presets; preset < presets + PRESET_COUNT; preset++) {
        const struct preset_recipe *recipe = preset_recipe(preset);
        count += recipe && is_planned(recipe->first) && is_planned(recipe->second);
    }
    return count;
}

void component_examine(enum component_index component, struct component_state *state)
{
    *state = (struct component_state){.disabled = component_check((int)component)};
    if (!state->disabled)
        state->events = *natives_of_component(component);
    if (!state->disabled && (component == UNCORE_COMPONENT || component == RAPL_COMPONENT))
        state->disabled = try_shared(component, &state->events);
    if (state->disabled)
        SET_TEXT(state->reason, failure_text());
    else if (component == CORE_COMPONENT)
        state->preset_count = count_presets();
}
