#include "placer.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "launch/companion.h"
#include "placement/once.h"

_Thread_local int given_cpu = WHOLE_LIST;
_Thread_local bool in_openmp_team;

static struct placer state = {.lock = PTHREAD_MUTEX_INITIALIZER};
static bool is_placing;

/* Other libraries' constructors, and malloc itself, may get here before our own constructor. */
const struct libc_calls *libc(void)
{
    static struct libc_calls calls;
    static atomic_bool found;
    if (!found) {
#define FIND(name) calls.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
        EACH_LIBC_CALL(FIND)
#undef FIND
        found = true;
    }
    return &calls;
}

static bool places_follow_list(const char *places, const struct cpu_list *list)
{
    for (size_t i = 0; places && *places == '{'; i++) {
        char *rest;
        if (strtoul(places + 1, &rest, 10) != list->cpus[i % list->count] || *rest != '}')
            break;
        if (!rest[1])
            return i + 1 >= list->count;
        places = rest + 2;
    }
    return false;
}

static void begin_forked_process(void)
{
    pthread_mutex_init(&state.lock, NULL);
    order_restart(&state.order, &state.turn);
    if (given_cpu != WHOLE_LIST && has_our_mask(&state))
        order_move(&state.order, 0, WHOLE_LIST);
    given_cpu = WHOLE_LIST;
    in_openmp_team = false;
}

static void read_placement(void)
{
    static struct arena arena;
    if (!order_from_environment(&arena, &state.order))
        return;
    const char *self = library_at(&state), *slash = strrchr(self, '/');
    state.follower =
        arena_printf(&arena, "%.*s" FOLLOWER_FILE, slash ? (int)(slash + 1 - self) : 0, self);
    once_join();
    variables_keep(&arena, self);
    state.turn.holders = ARENA_NEW(&arena, uintptr_t, state.order.list.count);
    state.made_openmp_places = places_follow_list(getenv("OMP_PLACES"), &state.order.list);
    is_placing = state.follower && state.turn.holders &&
                 pthread_atfork(NULL, NULL, begin_forked_process) == 0;
}

struct placer *placer_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_placement);
    return is_placing ? &state : NULL;
}

/* Set up now: later the program may clear its environment, or hold the loader's lock. */
__attribute__((constructor)) static void start_early(void)
{
    libc();
    placer_get();
}

bool has_our_mask(const struct placer *placer)
{
    int position = order_position(&placer->order, 0);
    return position == WHOLE_LIST || position == given_cpu;
}

void adopt_openmp_mask(struct placer *placer)
{
    int position = order_position(&placer->order, 0);
    if (position == OTHER_MASK)
        return;
    given_cpu = position;
    if (!in_openmp_team)
        return;
    pthread_mutex_lock(&placer->lock);
    order_hold(&placer->order, &placer->turn, position);
    pthread_mutex_unlock(&placer->lock);
}

/* GCC's AddressSanitizer will not start behind a preloaded library unless it is told to. */
INTERPOSED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
