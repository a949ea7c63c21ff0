/* LLVM's and Intel's runtimes, through the tool interface of OpenMP 5. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gomp.h"
#include "support/macros.h"
#include "team.h"

/* The numbers and layouts are the standard's; GCC has no header for them. */
enum {
    EVENT_PARALLEL_BEGIN = 3,
    EVENT_PARALLEL_END = 4,
    EVENT_TASK_SCHEDULE = 6,
    EVENT_IMPLICIT_TASK = 7,
    EVENT_SYNC_REGION_WAIT = 16,
    EVENT_MUTEX_ACQUIRE = 26,
    EVENT_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1 };
enum { TASK_IS_INITIAL = 1, PARALLEL_IS_LEAGUE = 0x40000000 };
enum { SYNC_TASKGROUP = 6, SYNC_END_OF_PARALLEL = 9 };
enum { MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7 };

/* What the runtime keeps for us with each region and task. */
union tool_data {
    uint64_t is_waiting; /* a task's */
    struct team *team;   /* a region's; NULL if it is not ours to follow */
};

struct tool_start {
    int (*initialize)(void *(*find)(const char *name), int device, union tool_data *data);
    void (*finalize)(union tool_data *data);
    union tool_data data;
};

typedef struct tool_start *tool_starter(unsigned version, const char *runtime);
EXPORTED tool_starter ompt_start_tool;

static int (*get_task)(int level, int *flags, union tool_data **task, void **frame,
                       union tool_data **parallel, int *thread);

static void on_parallel_begin(union tool_data *task, const void *frame, union tool_data *parallel,
                              unsigned size, int flags, const char *return_address)
{
    (void)task, (void)frame, (void)size;
    bool is_ours = return_address && !(flags & PARALLEL_IS_LEAGUE) && !gomp_is_forking();
    parallel->team = is_ours ? team_begin(site_at(return_address - 1)) : NULL;
}

static void on_parallel_end(const union tool_data *parallel)
{
    if (parallel->team)
        team_end(parallel->team);
}

/* A worker's end is told only when its next team begins, so the last barrier stands for that. */
static void on_implicit_task(int scope, const union tool_data *parallel, union tool_data *task,
                             unsigned size, unsigned index, int flags)
{
    if (scope != SCOPE_BEGIN || flags & TASK_IS_INITIAL)
        return;
    task->is_waiting = false;
    if (parallel && parallel->team)
        team_join(parallel->team, !index, size);
}

/* The end of a region's last barrier comes without that region. */
static void on_wait(int kind, int scope, const union tool_data *parallel, union tool_data *task)
{
    if (scope != SCOPE_BEGIN && (!parallel || kind == SYNC_END_OF_PARALLEL))
        return;
    /* For a task group, `task` is only a copy. */
    if (kind == SYNC_TASKGROUP && get_task)
        get_task(0, NULL, &task, NULL, NULL, NULL);
    if (task)
        task->is_waiting = scope == SCOPE_BEGIN;
    team_work(scope != SCOPE_BEGIN);
}

static void on_task_schedule(const union tool_data *prior, int status, const union tool_data *next)
{
    (void)prior, (void)status;
    if (next)
        team_work(!next->is_waiting);
}

static void on_mutex_acquire(int kind)
{
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        team_work(false);
}

static void on_mutex_acquired(int kind)
{
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        team_work(true);
}

static int initialize(void *(*find)(const char *name), int device, union tool_data *data)
{
    (void)device, (void)data;
    int (*set)(int event, void *callback) = (int (*)(int, void *))find("ompt_set_callback");
    if (!set)
        return false;
    get_task = (__typeof__(get_task))find("ompt_get_task_info");
    set(EVENT_PARALLEL_BEGIN, (void *)on_parallel_begin);
    set(EVENT_PARALLEL_END, (void *)on_parallel_end);
    set(EVENT_IMPLICIT_TASK, (void *)on_implicit_task);
    set(EVENT_SYNC_REGION_WAIT, (void *)on_wait);
    set(EVENT_TASK_SCHEDULE, (void *)on_task_schedule);
    set(EVENT_MUTEX_ACQUIRE, (void *)on_mutex_acquire);
    set(EVENT_MUTEX_ACQUIRED, (void *)on_mutex_acquired);
    return true;
}

static void finalize(union tool_data *data)
{
    (void)data;
}

/* A runtime takes one tool, and the program's own goes first. */
struct tool_start *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool_start ours = {initialize, finalize, {0}};
    tool_starter *next = (tool_starter *)dlsym(RTLD_NEXT, "ompt_start_tool");
    struct tool_start *other = next ? next(version, runtime) : NULL;
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    if (!other && !(listed && *listed))
        return &ours;
    MARKERS->meet_obstacle(OBSTACLE_OMPT_TOOL,
                           other ? file_at((void *)other->initialize) : basename(listed));
    return other;
}

__attribute__((constructor)) static void look_for_obstacles(void)
{
    const char *setting = getenv("OMP_TOOL");
    if (!dlsym(RTLD_DEFAULT, "__kmpc_fork_call")) {
        dlerror();
        return;
    }
    const char *first = file_at(dlsym(RTLD_DEFAULT, "ompt_start_tool"));
    if (setting && strcasecmp(setting, "disabled") == 0)
        MARKERS->meet_obstacle(OBSTACLE_OMPT_OFF, "OMP_TOOL=disabled");
    else if (strcmp(first, file_at((void *)initialize)) != 0)
        MARKERS->meet_obstacle(OBSTACLE_OMPT_TOOL, first);
}
