/* GCC's runtime has no interface for tools, so we stand in front of its entry points. */
#include "gomp.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "bound_runtime.h"
#include "support/macros.h"
#include "team.h"

/* clang-format off */
/* Each takes the outlined function and its data first. */
#define FORKS(X)                                                                                   \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_reductions)                         \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided)        \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_dynamic)                       \
    X(GOMP_parallel_loop_nonmonotonic_guided) X(GOMP_parallel_loop_nonmonotonic_runtime)           \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
#define TASKS(X) X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull)
#define WAITS(X)                                                                                   \
    X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel)                \
    X(GOMP_sections_end) X(GOMP_sections_end_cancel) X(GOMP_single_copy_start)                     \
    X(GOMP_single_copy_end) X(GOMP_taskwait) X(GOMP_taskwait_depend) X(GOMP_taskgroup_end)         \
    X(GOMP_critical_start) X(GOMP_critical_name_start) X(GOMP_ordered_start)                       \
    X(GOMP_doacross_wait) X(GOMP_doacross_ull_wait)
/* clang-format on */

#define NUMBERED(name) NUMBER_##name,
enum { FORKS(NUMBERED) TASKS(NUMBERED) WAITS(NUMBERED) NUMBERED(omp_get_num_threads) NUMBER_COUNT };
_Static_assert((int)NUMBER_COUNT <= (int)MOST_RUNTIME_FUNCTIONS, "a site has room for all");

/*
 * All at once, since a worker must not ask the loader: its leader may be in a library's
 * constructor. A file whose other calls go to a runtime of its own must fork through that one.
 */
static void find_functions(struct code_site *site)
{
#define NAMED(name) #name,
    static const char *const names[] = {FORKS(NAMED) TASKS(NAMED)
                                            WAITS(NAMED) "omp_get_num_threads"};
    int saved_errno = errno;
    const char *own = bound_runtime(&site->file->loaded);
    const char *usual = loaded_file_at(dlsym(RTLD_NEXT, "omp_get_num_threads")).path;
    if (!own && !usual)
        own = loaded_file_at((void *)lookup_next("omp_get_num_threads", site->address)).path;
    bool is_usual = !own || (usual && strcmp(own, usual) == 0);
    for (size_t i = 0; i < LENGTH(names); i++)
        STORE(site->file->functions[i],
              is_usual ? (wrapped *)dlsym(RTLD_NEXT, names[i]) : lookup_in(own, names[i]));
    dlerror();
    errno = saved_errno;
    __atomic_store_n(&site->file->has_functions, true, __ATOMIC_RELEASE);
}

static wrapped *function_of(struct code_site *site, size_t number, const char *name)
{
    if (!__atomic_load_n(&site->file->has_functions, __ATOMIC_ACQUIRE))
        find_functions(site);
    return lookup_demand(LOAD(site->file->functions[number]), name);
}

#define REAL(site, name) function_of(site, NUMBER_##name, #name)

typedef void outlined(void *data);

static PER_THREAD bool is_forking;

bool gomp_is_forking(void)
{
    return is_forking;
}

struct fork {
    void *reductions; /* GOMP_parallel_reductions looks for the data's first word here */
    struct code_site *site;
    void *data;
    struct team *team;
    pthread_t leader;
};

static void run_member(void *argument)
{
    const struct fork *fork = argument;
    bool is_leader = pthread_equal(fork->leader, pthread_self());
    int (*team_size)(void) = (int (*)(void))(void *)REAL(fork->site, omp_get_num_threads);
    team_join(fork->team, is_leader, is_leader ? (unsigned)team_size() : 0);
    ((outlined *)fork->site->address)(fork->data);
    team_work(false);
}

static word run_team(wrapped *real, struct fork *fork, WORDS_FROM_THIRD)
{
    bool was_forking = is_forking;
    fork->leader = pthread_self();
    fork->team = team_begin(fork->site);
    is_forking = true;
    word result = real((word)run_member, (word)fork, PASSED_FROM_THIRD);
    is_forking = was_forking;
    team_end(fork->team);
    return result;
}

#define FORK(name)                                                                                 \
    EXPORTED word name(void *function, void **data, WORDS_FROM_THIRD);                             \
    word name(void *function, void **data, WORDS_FROM_THIRD)                                       \
    {                                                                                              \
        struct fork fork = {NUMBER_##name == NUMBER_GOMP_parallel_reductions ? *data : NULL,       \
                            site_at(function), .data = data};                                      \
        return run_team(REAL(fork.site, name), &fork, PASSED_FROM_THIRD);                          \
    }
FORKS(FORK)

/* A wait outside any team has only its caller to tell the runtime by. */
#define WAIT(name)                                                                                 \
    EXPORTED word name(WORDS);                                                                     \
    word name(WORDS)                                                                               \
    {                                                                                              \
        struct code_site *site = team_site() ? team_site() : site_at(__builtin_return_address(0)); \
        wrapped *real = REAL(site, name);                                                          \
        bool was_working = team_work(false);                                                       \
        word result = real(PASSED);                                                                \
        team_work(was_working);                                                                    \
        return result;                                                                             \
    }
WAITS(WAIT)

/*
 * Threads run tasks while they wait, which is work. The runtime copies a task's data, so nothing of
 * ours can go with it: each task's function gets a stand-in of its own, from a fixed supply.
 */
/* clang-format off */
#define SIXTEEN(X, high)                                                                           \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)        \
    X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define STAND_INS(X)                                                                               \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4)                \
    SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) SIXTEEN(X, 0x8) SIXTEEN(X, 0x9)                \
    SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
/* clang-format on */

static outlined *task_functions[0x100];

__attribute__((noinline)) static void run_task(size_t index, void *data)
{
    bool was_working = team_work(true);
    LOAD(task_functions[index])(data);
    team_work(was_working);
}

#define STAND_IN(index)                                                                            \
    static void task_##index(void *data)                                                           \
    {                                                                                              \
        run_task(index, data);                                                                     \
    }
STAND_INS(STAND_IN)

static word stand_in_for(struct code_site *site)
{
#define LISTED(index) task_##index,
    static outlined *const stand_ins[] = {STAND_INS(LISTED)};
    static size_t used;
    void *function = __atomic_load_n(&site->task_stand_in, __ATOMIC_ACQUIRE);
    if (function)
        return (word)function;
    size_t index = __atomic_fetch_add(&used, 1, __ATOMIC_RELAXED);
    if (index < LENGTH(stand_ins))
        STORE(task_functions[index], (outlined *)site->address);
    else
        MARKERS->meet_obstacle(OBSTACLE_MANY_TASKS, file_at(site->address));
    function = index < LENGTH(stand_ins) ? (void *)stand_ins[index] : (void *)site->address;
    __atomic_store_n(&site->task_stand_in, function, __ATOMIC_RELEASE);
    return (word)function;
}

/* A loop of tasks ends with waiting for them. */
#define TASK(name)                                                                                 \
    EXPORTED word name(void *function, word data, WORDS_FROM_THIRD);                               \
    word name(void *function, word data, WORDS_FROM_THIRD)                                         \
    {                                                                                              \
        struct code_site *site = site_at(function);                                                \
        wrapped *real = REAL(team_site() ? team_site() : site, name);                              \
        if (NUMBER_##name == NUMBER_GOMP_task)                                                     \
            return real(stand_in_for(site), data, PASSED_FROM_THIRD);                              \
        bool was_working = team_work(false);                                                       \
        word result = real(stand_in_for(site), data, PASSED_FROM_THIRD);                           \
        team_work(was_working);                                                                    \
        return result;                                                                             \
    }
TASKS(TASK)
