/* This file is built for each release, whose structs the site's library of that soname has too. */
#include "borrowed.h"

#include <dlfcn.h>
#include <unistd.h>

#include "../hand_over/site_library.h"
#include "support/text.h"

enum {
    BORROWED_BIT = 1 << 29, /* in a native code; neither library has that many */
    CPU_PRESETS = 128,      /* from 7.2 on, those of GPUs follow them */
    NOT_BORROWED = -1,
};

struct site_papi site_papi;

static int site_count, components_end = COMPONENT_COUNT;
static int number_here[MOST_COMPONENTS], number_at_site[MOST_COMPONENTS];
static PAPI_component_info_t infos[MOST_COMPONENTS];
static bool has_started, has_rapl;
static void (*_Atomic site_check_overflow)(uint32_t counter, long long value);
static int (*_Atomic site_set_timer)(void);
static pthread_key_t thread_end;
static _Thread_local bool knows_thread;
_Thread_local int site_sets_of_thread;

static bool find_calls(void *library)
{
    site_check_overflow = dlsym(library, "papi_sde_check_overflow_status");
    site_set_timer = dlsym(library, "papi_sde_set_timer_for_overflow");
#define FIND(name) (site_papi.name = (__typeof__(site_papi.name))dlsym(library, "PAPI_" #name))
    return FIND(library_init) && FIND(thread_init) && FIND(register_thread) &&
           FIND(unregister_thread) && FIND(overflow) && FIND(get_overflow_event_index) &&
           FIND(strerror) && FIND(num_components) && FIND(get_component_info) &&
           FIND(disable_component) && FIND(get_event_component) && FIND(get_cmp_opt) &&
           FIND(enum_cmp_event) && FIND(event_name_to_code) && FIND(event_code_to_name) &&
           FIND(get_event_info) && FIND(create_eventset) && FIND(destroy_eventset) &&
           FIND(add_event) && FIND(remove_event) && FIND(start) && FIND(reset) &&
           FIND(cleanup_eventset) && FIND(read) && FIND(accum) && FIND(write) && FIND(stop);
}

/*
 * The site's rapl adds its raw counts and limits to ours. Its appio must stand in front of the C
 * library, which it no longer can, and would count nothing.
 */
static int number_for(const char *name)
{
    static const char *const unwanted[] = {"perf_event", "perf_event_uncore", "sysdetect", "appio"};
    for (size_t i = 0; i < LENGTH(unwanted); i++)
        if (strcmp(name, unwanted[i]) == 0)
            return NOT_BORROWED;
    return strcmp(name, "rapl") == 0 ? RAPL_COMPONENT : components_end++;
}

static void load(void)
{
    void *library = open_site_library_apart();
    int count = library && find_calls(library) ? site_papi.num_components() : 0;
    for (; site_count < count && components_end < MOST_COMPONENTS && site_count < MOST_COMPONENTS;
         site_count++) {
        int number = number_for(site_papi.get_component_info(site_count)->name);
        number_here[site_count] = number;
        has_rapl |= number == RAPL_COMPONENT;
        if (number == NOT_BORROWED)
            site_papi.disable_component(site_count);
        else
            number_at_site[number] = site_count;
    }
}

int borrowed_components_end(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return components_end;
}

/* Setting the key again waits for other destructors, which may free the thread's sets. */
static void forget_thread(void *value)
{
    if (site_sets_of_thread)
        pthread_setspecific(thread_end, value);
    else
        knows_thread = site_papi.unregister_thread() < 0;
}

static void start(void)
{
    borrowed_components_end();
    has_started = site_count && pthread_key_create(&thread_end, forget_thread) == 0 &&
                  site_papi.library_init(PAPI_VERSION) == PAPI_VERSION;
    /* Its first thread stays known for good. */
    knows_thread = has_started;
}

/* Only this turns the site's locks on, which its own timers for overflows may then run into. */
static void allow_threads(void)
{
    site_papi.thread_init(pthread_self);
}

/* It is never shut down, so that its codes last for good, as ours do. */
bool site_is_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT, once_for_threads = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (has_started && (!knows_thread || threads_are_identified()))
        pthread_once(&once_for_threads, allow_threads);
    if (has_started && !knows_thread) {
        knows_thread = site_papi.register_thread() == PAPI_OK;
        pthread_setspecific(thread_end, knows_thread ? &thread_end : NULL);
    }
    return knows_thread;
}

/* The components for AMD's GPUs must start before the program first uses one. */
void borrowed_prepare(void)
{
    if (access("/dev/kfd", F_OK) == 0)
        site_is_ready();
}

int site_status(int status)
{
    if (status >= 0)
        return status;
    /* A component may have codes of its own, which our PAPI_strerror() could not tell. */
    const char *meaning = site_papi.strerror(status);
    return fail_because(PAPI_strerror(status) ? status : PAPI_ECMP, "the site's PAPI says: %s",
                        meaning ? meaning : "unknown error");
}

#if PAPI_VERSION >= 0x07000000
/* libsde looks these two up as it starts, and calls them once an overflow is set. */
void papi_sde_check_overflow_status(uint32_t counter, long long value);
int papi_sde_set_timer_for_overflow(void);

void papi_sde_check_overflow_status(uint32_t counter, long long value)
{
    if (site_check_overflow && site_is_ready())
        site_check_overflow(counter, value);
}

int papi_sde_set_timer_for_overflow(void)
{
    return site_set_timer && site_is_ready() ? site_set_timer() : PAPI_ENOCMP;
}
#endif

bool borrowed_has_rapl(void)
{
    return PAPI_is_initialized() && site_is_ready() && has_rapl &&
           !site_papi.get_component_info(number_at_site[RAPL_COMPONENT])->disabled;
}

const char *borrowed_component_name(int component)
{
    return site_papi.get_component_info(number_at_site[component])->name;
}

/* Some components start only at their first use, and programs then look again at what they hold. */
static void renew_infos(int wanted)
{
    pthread_mutex_lock(&table_locks.components);
    for (int i = 0; i < components_end; i++) {
        if (i != wanted && !*infos[i].name)
            continue;
        const PAPI_component_info_t *real = site_papi.get_component_info(number_at_site[i]);
        if (i == wanted || infos[i].disabled != real->disabled) {
            PAPI_component_info_t renewed = *real;
            renewed.CmpIdx = i;
            infos[i] = renewed;
        }
    }
    pthread_mutex_unlock(&table_locks.components);
}

const PAPI_component_info_t *borrowed_component_info(int component)
{
    /* Until then, the program may still switch components off. */
    if (PAPI_is_initialized())
        site_is_ready();
    renew_infos(component);
    return &infos[component];
}

int borrowed_component_option(int component, int option)
{
    return site_is_ready()
               ? site_status(site_papi.get_cmp_opt(option, NULL, number_at_site[component]))
               : fail(PAPI_ECMP);
}

void borrowed_component_disable(int component)
{
    /* Once started, the site refuses. But it only sets this member, as we then do for it. */
    if (site_papi.disable_component(number_at_site[component]) < 0)
        ((PAPI_component_info_t *)site_papi.get_component_info(number_at_site[component]))
            ->disabled = PAPI_ECMP_DISABLED;
}

bool code_is_borrowed(int code)
{
    if (IS_NATIVE(code))
        return code & BORROWED_BIT;
    return PAPI_VERSION >= PAPI_VERSION_NUMBER(7, 2, 0, 0) && IS_PRESET(code) &&
           (code & ~PAPI_PRESET_MASK) >= CPU_PRESETS;
}

int site_code(int code)
{
    return IS_NATIVE(code) ? code & ~BORROWED_BIT : code;
}

static int code_here(int code)
{
    return IS_NATIVE(code) ? code | BORROWED_BIT : code;
}

/* NOT_BORROWED also for a code that the site does not know. */
static int component_of(int code)
{
    int number = code_is_borrowed(code) && site_is_ready()
                     ? site_papi.get_event_component(site_code(code))
                     : NOT_BORROWED;
    return number >= 0 && number < site_count ? number_here[number] : NOT_BORROWED;
}

int borrowed_event_component(int code)
{
    int component = component_of(code);
    return component == NOT_BORROWED ? fail(PAPI_ENOEVNT) : component;
}

bool borrowed_event_code(const char *name, int *code)
{
    int found = 0;
    if (!site_is_ready()) {
        bool is_for_site = strstr(name, ":::") && !text_starts_with(name, "perf_event") &&
                           !text_starts_with(name, "rapl:::");
        if (is_for_site && !site_count && site_library_failure())
            fail_because(PAPI_ENOEVNT, "%s needs the site's PAPI, but this cannot be loaded: %s",
                         name, site_library_failure());
        return false;
    }
    bool is_known = site_papi.event_name_to_code(name, &found) == PAPI_OK &&
                    component_of(code_here(found)) != NOT_BORROWED;
    renew_infos(NOT_BORROWED);
    if (is_known)
        *code = code_here(found);
    return is_known;
}

int borrowed_event_name(int code, char *name)
{
    TRY(borrowed_event_component(code));
    return site_status(site_papi.event_code_to_name(site_code(code), name));
}

int borrowed_event_info(int code, PAPI_event_info_t *info)
{
    int component = borrowed_event_component(code);
    TRY(component);
    TRY(site_status(site_papi.get_event_info(site_code(code), info)));
    info->event_code = (unsigned)code;
    info->component_index = component;
    for (unsigned i = 0; i < info->count && i < PAPI_MAX_INFO_TERMS; i++)
        info->code[i] = (unsigned)code_here((int)info->code[i]);
    return PAPI_OK;
}

int borrowed_event_step(int *code, int step, int component)
{
    if (!site_is_ready())
        return fail(PAPI_ENOEVNT);
    int next = site_code(*code);
    int status = site_papi.enum_cmp_event(&next, step, number_at_site[component]);
    renew_infos(NOT_BORROWED);
    TRY(site_status(status));
    *code = code_here(next);
    return PAPI_OK;
}
