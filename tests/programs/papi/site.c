/*
 * A site's PAPI with components that need hardware. An event reads as 100 times its place in the
 * list, plus the number of times that it was added. It tells on stderr when it is started.
 */
#include <papi.h>
#include <stdio.h>
#include <string.h>

enum { CPU, CUDA, APPIO, RAPL, NVML, COMPONENTS, EVENTS = 9, SETS = 8 };

static PAPI_component_info_t components[COMPONENTS] = {
    {.name = "perf_event"}, {.name = "cuda", .disabled = PAPI_EDELAY_INIT},
    {.name = "appio"},      {.name = "rapl"},
    {.name = "nvml"},
};

static struct {
    const char *name;
    int component;
    long long added, written;
} events[EVENTS] = {
    {"ONLY_AT_SITE", .component = CPU},
    {"cuda:::a", .component = CUDA},
    {"cuda:::b", .component = CUDA},
    {"cuda:::stuck", .component = CUDA},
    {"appio:::READ_BYTES", .component = APPIO},
    {"rapl:::THERMAL_SPEC:PACKAGE0", .component = RAPL},
    {"nvml:::limit", .component = NVML},
    {"nvml:::no_start", .component = NVML},
    {"rapl:::PACKAGE_ENERGY:PACKAGE0", .component = RAPL},
};

static struct site_set {
    int is_open, is_running, count, events[EVENTS];
} sets[SETS];

static int index_of(int code)
{
    return code & ~PAPI_NATIVE_MASK;
}

int PAPI_num_components(void)
{
    return COMPONENTS;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    return &components[component];
}

int PAPI_disable_component(int component)
{
    components[component].disabled = 1;
    return PAPI_OK;
}

int PAPI_library_init(int version)
{
    /* The loader binds this call to the first library that has the function. */
    fprintf(stderr, "the site has %d components\n", PAPI_num_components());
    return components[CPU].disabled ? version : PAPI_EBUG;
}

int PAPI_thread_init(unsigned long (*identify)(void))
{
    fputs("the site has locks\n", stderr);
    return identify ? PAPI_OK : PAPI_EINVAL;
}

int PAPI_register_thread(void)
{
    return PAPI_OK;
}

int PAPI_unregister_thread(void)
{
    fputs("a thread has left the site\n", stderr);
    return PAPI_OK;
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    (void)handle, (void)code, (void)threshold, (void)flags, (void)handler;
    return PAPI_ECMP;
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *indexes, int *count)
{
    (void)handle, (void)vector, (void)indexes, (void)count;
    return PAPI_ECMP;
}

char *PAPI_strerror(int code)
{
    return code == PAPI_EMISC ? "the GPU is busy" : "another error";
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    return option == PAPI_MAX_HWCTRS && !value ? 10 * component : PAPI_EINVAL;
}

int PAPI_get_event_component(int code)
{
    return index_of(code) < EVENTS ? events[index_of(code)].component : PAPI_ENOEVNT;
}

int PAPI_enum_cmp_event(int *code, int step, int component)
{
    components[component].disabled = 0;
    for (int i = step == PAPI_ENUM_FIRST ? 0 : index_of(*code) + 1; i < EVENTS; i++)
        if (events[i].component == component) {
            *code = PAPI_NATIVE_MASK | i;
            return PAPI_OK;
        }
    return PAPI_ENOEVNT;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (int i = 0; i < EVENTS; i++)
        if (strcmp(events[i].name, name) == 0) {
            *code = PAPI_NATIVE_MASK | i;
            return PAPI_OK;
        }
    return PAPI_ENOEVNT;
}

int PAPI_event_code_to_name(int code, char *name)
{
    snprintf(name, PAPI_MAX_STR_LEN, "%s", events[index_of(code)].name);
    return PAPI_OK;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    info->event_code = (unsigned)code;
    info->component_index = PAPI_get_event_component(code);
    return PAPI_event_code_to_name(code, info->symbol);
}

int PAPI_create_eventset(int *handle)
{
    for (*handle = 0; *handle < SETS; ++*handle)
        if (!sets[*handle].is_open) {
            sets[*handle].is_open = 1;
            return PAPI_OK;
        }
    return PAPI_ENOMEM;
}

int PAPI_cleanup_eventset(int handle)
{
    if (handle < 0 || sets[handle].is_running)
        return PAPI_EINVAL;
    sets[handle].count = 0;
    return PAPI_OK;
}

int PAPI_destroy_eventset(int *handle)
{
    if (*handle < 0 || sets[*handle].count)
        return PAPI_EINVAL;
    sets[*handle].is_open = 0;
    *handle = PAPI_NULL;
    return PAPI_OK;
}

int PAPI_add_event(int handle, int code)
{
    struct site_set *set = &sets[handle];
    if (set->count && events[*set->events].component != PAPI_get_event_component(code))
        return PAPI_EINVAL;
    set->events[set->count++] = index_of(code);
    events[index_of(code)].added++;
    return PAPI_OK;
}

int PAPI_remove_event(int handle, int code)
{
    struct site_set *set = &sets[handle];
    if (strstr(events[index_of(code)].name, "stuck"))
        return PAPI_EMISC;
    for (int from = 0, to = 0, count = set->count--; from < count; from++)
        if (set->events[from] != index_of(code))
            set->events[to++] = set->events[from];
    return PAPI_OK;
}

int PAPI_start(int handle)
{
    if (handle < 0 || sets[handle].is_running)
        return handle < 0 ? PAPI_ENOEVST : PAPI_EISRUN;
    sets[handle].is_running = !strstr(events[*sets[handle].events].name, "no_start");
    return sets[handle].is_running ? PAPI_OK : PAPI_EMISC;
}

int PAPI_read(int handle, long long *values)
{
    for (int i = 0; values && i < sets[handle].count; i++) {
        int event = sets[handle].events[i];
        values[i] =
            events[event].written ? events[event].written : 100LL * event + events[event].added;
    }
    return PAPI_OK;
}

int PAPI_stop(int handle, long long *values)
{
    if (handle < 0 || !sets[handle].is_running)
        return PAPI_ENOTRUN;
    sets[handle].is_running = 0;
    return PAPI_read(handle, values);
}

int PAPI_accum(int handle, long long *values)
{
    return PAPI_read(handle, values);
}

int PAPI_reset(int handle)
{
    return sets[handle].is_open ? PAPI_OK : PAPI_ENOEVST;
}

int PAPI_write(int handle, long long *values)
{
    for (int i = 0; i < sets[handle].count; i++)
        events[sets[handle].events[i]].written = values[i];
    return PAPI_OK;
}
