/* steps STEP[=NAME]...: makes one call on one set for each step, and prints what it gives. */
#include <dlfcn.h>
#include <papi.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "work.h"

enum { MOST_EVENTS = 8, PAGES = 100, PERIOD = 10 };

static int set = PAPI_NULL;
static long long values[MOST_EVENTS], ones, tens;
static pid_t starter;
static volatile int overflow_count;
static volatile long long overflowed;
static void *library, *watched;
static int (*add_to)(void *counter, long long amount), (*withdraw)(void *library);

/* As a library with software-defined events does, if the program has libsde. */
static void define_events(void)
{
    void *(*init)(const char *) = dlsym(RTLD_DEFAULT, "papi_sde_init");
    int (*define)(void *, const char *, int, int, void *) =
        dlsym(RTLD_DEFAULT, "papi_sde_register_counter");
    int (*create)(void *, const char *, int, void **) =
        dlsym(RTLD_DEFAULT, "papi_sde_create_counter");
    add_to = dlsym(RTLD_DEFAULT, "papi_sde_inc_counter");
    withdraw = dlsym(RTLD_DEFAULT, "papi_sde_shutdown");
    if (!init)
        return;
    library = init("lib");
    create(library, "watched", 0, &watched);
    define(library, "ones", 0, 0, &ones);
    define(library, "tens", 0, 0, &tens);
}

static int work(void)
{
    ones += 1;
    tens += 10;
    if (watched)
        add_to(watched, PERIOD + 1);
    touch_pages(PAGES);
    return PAPI_OK;
}

static void on_overflow(int handle, void *address, long long vector, void *context)
{
    (void)address, (void)context;
    overflow_count += handle == set;
    overflowed |= vector;
}

static int code_of(const char *name)
{
    int code = 0;
    PAPI_event_name_to_code(name, &code);
    return code;
}

static int show_overflows(void)
{
    printf("vector %lld, calls ", overflowed);
    return overflow_count;
}

/* The child goes on with the steps. */
static int fork_and_wait(void)
{
    int status = 0;
    fflush(stdout);
    if (fork() == 0)
        return PAPI_OK;
    wait(&status);
    _exit(status != 0);
}

static void *start_set(void *status)
{
    starter = gettid();
    *(int *)status = PAPI_start(set);
    return NULL;
}

static int start_elsewhere(void)
{
    pthread_t thread;
    int status = PAPI_EBUG;
    if (pthread_create(&thread, NULL, start_set, &status) || pthread_join(thread, NULL))
        give_up("thread");
    /* The kernel knows a thread for a moment longer. */
    while (tgkill(getpid(), starter, 0) == 0)
        sched_yield();
    return status;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static int list_components(void)
{
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *info = PAPI_get_component_info(i);
        if (info->CmpIdx != i || PAPI_get_component_index(info->name) != i)
            return PAPI_EBUG;
        printf("%s ", info->name);
    }
    return PAPI_OK;
}

/* Gives what the component's description, fetched before the walk, then has for `disabled`. */
static int walk(int component)
{
    const PAPI_component_info_t *about = PAPI_get_component_info(component);
    int code = PAPI_NATIVE_MASK;
    for (int status = PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, component); status == PAPI_OK;
         status = PAPI_enum_event(&code, PAPI_ENUM_EVENTS)) {
        PAPI_event_info_t info;
        char name[PAPI_MAX_STR_LEN];
        if (PAPI_get_event_info(code, &info) < 0 || PAPI_event_code_to_name(code, name) < 0 ||
            strcmp(name, info.symbol) != 0 || (int)info.event_code != code || !code_of(name) ||
            info.component_index != component)
            return PAPI_EBUG;
        printf("%s ", name);
    }
    return about ? about->disabled : component;
}

static int show(int status)
{
    for (int i = 0; status == PAPI_OK && i < PAPI_num_events(set); i++)
        printf("%lld ", values[i]);
    return status;
}

static int take(const char *step, const char *name)
{
#define STEP(word, call)                                                                           \
    if (strcmp(step, word) == 0)                                                                   \
    return call
    STEP("init", PAPI_library_init(PAPI_VER_CURRENT) < 0 ? PAPI_EBUG : PAPI_OK);
    STEP("create", PAPI_create_eventset((set = PAPI_NULL, &set)));
    STEP("shutdown", (PAPI_shutdown(), PAPI_OK));
    STEP("components", list_components());
    STEP("walk", walk(PAPI_get_component_index(name)));
    STEP("disable", PAPI_disable_component_by_name(name));
    STEP("counters", PAPI_num_cmp_hwctrs(PAPI_get_component_index(name)));
    STEP("is_of", PAPI_get_eventset_component(set) == PAPI_get_component_index(name));
    STEP("query", PAPI_query_named_event(name));
    STEP("add", PAPI_add_named_event(set, name));
    STEP("remove", PAPI_remove_named_event(set, name));
    STEP("cleanup", PAPI_cleanup_eventset(set));
    STEP("attach", PAPI_attach(set, (unsigned long)getpid()));
    STEP("overflow", PAPI_overflow(set, code_of(name), PERIOD, 0, on_overflow));
    STEP("overflows", show_overflows());
    STEP("poll", PAPI_overflow(set, code_of(name), PERIOD, PAPI_OVERFLOW_FORCE_SW, on_overflow));
    STEP("withdraw", withdraw(library));
    STEP("fork", fork_and_wait());
    STEP("start", PAPI_start(set));
    STEP("start_elsewhere", start_elsewhere());
    STEP("idle", pthread_create(&(pthread_t){0}, NULL, idle, NULL));
    STEP("work", work());
    STEP("reset", PAPI_reset(set));
    STEP("read", show(PAPI_read(set, values)));
    STEP("accum", show(PAPI_accum(set, values)));
    STEP("stop", show(PAPI_stop(set, values)));
    STEP("write", PAPI_write(set, (long long[MOST_EVENTS]){7, 8, 9}));
    STEP("begin", PAPI_hl_region_begin(name));
    STEP("end", PAPI_hl_region_end(name));
    STEP("perror", (PAPI_perror(NULL), PAPI_OK));
    STEP("thread_init", PAPI_thread_init(pthread_self));
    give_up(step);
}

/* The step "thread" leaves the rest to a new thread. */
static void *take_all(void *words)
{
    for (char **word = words; *word; word++) {
        pthread_t thread;
        if (strcmp(*word, "thread") == 0) {
            if (pthread_create(&thread, NULL, take_all, word + 1) || pthread_join(thread, NULL))
                give_up("thread");
            break;
        }
        char *name = *word;
        const char *step = strsep(&name, "=");
        printf("%s: ", step);
        printf("%d\n", take(step, name));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    define_events();
    work();
    take_all(argv + 1);
}
