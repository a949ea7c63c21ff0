/* PAPI_get_opt(), PAPI_set_opt(), and the calls that stand for one option each. */
#include <sys/time.h>

#include "borrowed.h"
#include "component_state.h"
#include "event_sets.h"

enum { SHORTEST_POLL_NS = 100000 };

static _Atomic int debug_level;
static _Atomic PAPI_debug_handler_t debug_handler;

/* The kernel has no modes for the other bits, which may only come along. */
static int check_domain(int domain)
{
    if (!domain || domain & ~PAPI_DOM_ALL)
        return fail(PAPI_EINVAL);
    return domain & (PAPI_DOM_USER | PAPI_DOM_KERNEL) ? PAPI_OK : fail(PAPI_ENOSUPP);
}

static int check_granularity(int granularity)
{
    return granularity == PAPI_GRN_THR || granularity == PAPI_GRN_SYS
               ? PAPI_OK
               : fail_because(PAPI_EINVAL, "perf_event has PAPI_GRN_THR and PAPI_GRN_SYS");
}

static int granularity_of(bool is_system_wide)
{
    return is_system_wide ? PAPI_GRN_SYS : PAPI_GRN_THR;
}

static int attach(unsigned long thread, struct counting_options *options)
{
    if (options->attached || options->cpu.count || thread > INT_MAX)
        return fail(PAPI_EINVAL);
    options->attached = thread ? (pid_t)thread : thread_number();
    return PAPI_OK;
}

static int change(int option, const PAPI_option_t *value, struct counting_options *options)
{
    switch (option) {
    case PAPI_ATTACH:
        return attach(value->attach.tid, options);
    case PAPI_DETACH:
        if (!options->attached)
            return fail(PAPI_EINVAL);
        options->attached = 0;
        return PAPI_OK;
    case PAPI_CPU_ATTACH:
        return options->attached || options->inherits
                   ? fail(PAPI_EINVAL)
                   : cpu_list_of(value->cpu.cpu_num, &options->cpu);
    case PAPI_DOMAIN:
        return check_domain(options->domain = value->domain.domain);
    case PAPI_GRANUL:
        options->is_system_wide = value->granularity.granularity == PAPI_GRN_SYS;
        return check_granularity(value->granularity.granularity);
    case PAPI_INHERIT:
        options->inherits = value->inherit.inherit != PAPI_INHERIT_NONE;
        return PAPI_OK;
    default:
        options->is_multiplexed = true;
        return PAPI_OK;
    }
}

/* An empty set is tried with an event of nothing, so that a refusal comes now. */
static int try_options(const struct counting_options *options)
{
    int code;
    if (!options->attached && !options->is_system_wide && !(options->domain & PAPI_DOM_KERNEL))
        return PAPI_OK;
    TRY(native_code("dummy", &code));
    return selection_try(options, code);
}

static int set_for_set(int handle, int option, const PAPI_option_t *value)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, STOPPED | COMPONENT, &set));
    struct event_selection draft = set->selection;
    TRY(change(option, value, &draft.options));
    if (!draft.count && option != PAPI_MULTIPLEX)
        TRY(try_options(&draft.options));
    return selection_replace(&set->selection, &draft);
}

static int set_poll_interval(int ns)
{
    if (ns < 0)
        return fail(PAPI_EINVAL);
    if (ns)
        defaults.poll_ns = ns < SHORTEST_POLL_NS ? SHORTEST_POLL_NS : ns;
    return PAPI_OK;
}

/* The handle of the set that an option is about, if it is about one. */
static const int *handle_in(int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_ATTACH:
    case PAPI_DETACH:
        return &value->attach.eventset;
    case PAPI_CPU_ATTACH:
        return &value->cpu.eventset;
    case PAPI_DOMAIN:
        return &value->domain.eventset;
    case PAPI_GRANUL:
        return &value->granularity.eventset;
    case PAPI_INHERIT:
        return &value->inherit.eventset;
    case PAPI_MULTIPLEX:
        return &value->multiplex.eventset;
    default:
        return NULL;
    }
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_DEBUG)
        TRY(need_library());
    if (!value)
        return fail(PAPI_EINVAL);
    if (handle_in(option, value))
        return set_for_set(*handle_in(option, value), option, value);
    switch (option) {
    case PAPI_DEBUG:
        TRY(PAPI_set_debug(value->debug.level));
        debug_handler = value->debug.handler;
        return PAPI_OK;
    case PAPI_DEFDOM:
        return PAPI_set_domain(value->defdomain.domain);
    case PAPI_DEFGRN:
        return PAPI_set_granularity(value->defgranularity.granularity);
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        return set_poll_interval(value->itimer.ns);
    case PAPI_DEF_MPX_NS:
        return fail_because(PAPI_ENOSUPP, "the kernel multiplexes, by the PMU's "
                                          "perf_event_mux_interval_ms in sysfs");
    case PAPI_DATA_ADDRESS:
    case PAPI_INSTR_ADDRESS:
        return fail_because(PAPI_ENOSUPP, "perf_event cannot count within a range of addresses");
    case PAPI_USER_EVENTS_FILE:
        return fail_because(PAPI_ENOSUPP, "define the events as quantities in a CPU file");
    default:
        return fail(PAPI_EINVAL);
    }
}

static int get_for_set(int handle, int option, PAPI_option_t *value)
{
    struct papi_event_set *set;
    TRY(event_set_find(handle, EXISTS, &set));
    const struct counting_options *options = &set->selection.options;
    switch (option) {
    case PAPI_ATTACH:
    case PAPI_DETACH:
        value->attach.tid = (unsigned long)options->attached;
        return (options->attached != 0) == (option == PAPI_ATTACH);
    case PAPI_CPU_ATTACH:
        value->cpu.cpu_num = options->cpu.count ? *options->cpu.cpus : 0;
        return options->cpu.count != 0;
    case PAPI_DOMAIN:
        value->domain.domain = options->domain;
        return PAPI_OK;
    case PAPI_GRANUL:
        value->granularity.granularity = granularity_of(options->is_system_wide);
        return PAPI_OK;
    case PAPI_INHERIT:
        value->inherit.inherit = options->inherits;
        return PAPI_OK;
    default:
        value->multiplex.ns = value->multiplex.flags = 0;
        return options->is_multiplexed;
    }
}

static int found(const void *information)
{
    return information ? PAPI_OK : PAPI_ESYS;
}

static int get_into(int option, PAPI_option_t *value)
{
    if (handle_in(option, value))
        return get_for_set(*handle_in(option, value), option, value);
    switch (option) {
    case PAPI_DEBUG:
        value->debug = (PAPI_debug_option_t){debug_level, debug_handler};
        return PAPI_OK;
    case PAPI_PRELOAD:
        value->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        value->itimer =
            (PAPI_itimer_option_t){ITIMER_VIRTUAL, OVERFLOW_SIGNAL, defaults.poll_ns, 0};
        return PAPI_OK;
    case PAPI_DEF_MPX_NS:
        value->multiplex.ns = 0;
        return PAPI_OK;
    case PAPI_HWINFO:
        return found(value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info());
    case PAPI_EXEINFO:
        return found(value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info());
    case PAPI_SHLIBINFO:
        return found(value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info());
    default:
        return fail(PAPI_EINVAL);
    }
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    if (!component_exists(component))
        return fail(PAPI_ECMP);
    if ((option == PAPI_MAX_HWCTRS || option == PAPI_MAX_MPX_CTRS) &&
        component_is_borrowed(component))
        return borrowed_component_option(component, option);
    switch (option) {
    case PAPI_MAX_HWCTRS:
        return component_counters((enum component_index)component);
    case PAPI_MAX_MPX_CTRS:
        return component == DEVICE_COMPONENT ? 0 : MOST_MEMBERS;
    case PAPI_DEFDOM:
        return defaults.domain;
    case PAPI_DEFGRN:
        return granularity_of(defaults.is_system_wide);
    case PAPI_COMPONENTINFO:
        if (!value)
            return fail(PAPI_EINVAL);
        return found(value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component));
    case PAPI_SHLIBINFO:
        return value ? get_into(option, value) : fail(PAPI_EINVAL);
    default:
        return fail(PAPI_EINVAL);
    }
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    if (option == PAPI_LIB_VERSION)
        return papi_release;
    if (option != PAPI_DEBUG)
        TRY(need_library());
    switch (option) {
    case PAPI_CLOCKRATE:
        return cpu_max_mhz();
    case PAPI_MAX_CPUS:
        return PAPI_get_hardware_info() ? PAPI_get_hardware_info()->ncpu : PAPI_ESYS;
    case PAPI_MAX_HWCTRS:
    case PAPI_MAX_MPX_CTRS:
    case PAPI_DEFDOM:
    case PAPI_DEFGRN:
    case PAPI_COMPONENTINFO:
        return PAPI_get_cmp_opt(option, value, CORE_COMPONENT);
    default:
        return value ? get_into(option, value) : fail(PAPI_EINVAL);
    }
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(CORE_COMPONENT);
}

/* As in PAPI's own builds without debugging, no level makes a failed call print or exit. */
int PAPI_set_debug(int level)
{
    if (level < PAPI_QUIET || level > PAPI_VERB_ESTOP)
        return fail(PAPI_EINVAL);
    debug_level = level;
    return PAPI_OK;
}

/* Shared units know no modes and no threads, so only the cores' defaults matter. */
int PAPI_set_cmp_domain(int domain, int component)
{
    TRY(need_library());
    TRY(component_check(component));
    TRY(check_domain(domain));
    if (component == CORE_COMPONENT)
        defaults.domain = domain;
    return PAPI_OK;
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    TRY(need_library());
    TRY(component_check(component));
    TRY(check_granularity(granularity));
    if (component == CORE_COMPONENT)
        defaults.is_system_wide = granularity == PAPI_GRN_SYS;
    return PAPI_OK;
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, CORE_COMPONENT);
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, CORE_COMPONENT);
}

int PAPI_attach(int handle, unsigned long thread)
{
    return set_for_set(handle, PAPI_ATTACH, &(PAPI_option_t){.attach.tid = thread});
}

int PAPI_detach(int handle)
{
    return set_for_set(handle, PAPI_DETACH, &(PAPI_option_t){0});
}

/* The kernel multiplexes, and needs no preparation. */
int PAPI_multiplex_init(void)
{
    return need_library();
}

int PAPI_set_multiplex(int handle)
{
    return set_for_set(handle, PAPI_MULTIPLEX, &(PAPI_option_t){0});
}

int PAPI_get_multiplex(int handle)
{
    return get_for_set(handle, PAPI_MULTIPLEX, &(PAPI_option_t){0});
}
