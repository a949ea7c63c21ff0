/* Switching measuring on and off, by call or by the environment, and from group to group. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "regions/entry.h"
#include "regions/handover.h"
#include "regions/marker.h"
#include "regions/round.h"
#include "regions/standalone.h"
#include "regions/totals.h"
#include "support/output.h"

#define GROUPS_VARIABLE "COREWISE_REGIONS"
#define OUTPUT_VARIABLE "COREWISE_OUTPUT"

/* The process that owes a report because the environment asked for one, and where it goes. */
static pid_t reporter;
static char *report_path;

static int open_session(const struct cw_marker_options *options)
{
    if (session_current)
        return 1;
    struct session *session = session_new();
    if (!session)
        return -ENOMEM;
    char socket_name[HANDOVER_NAME_SIZE];
    int status = handover_find(socket_name) ? session_connect(session, socket_name) : -ENOENT;
    if (status >= 0)
        status = 1;
    else if (options && !session->map.ledger)
        status = standalone_open(session, options);
    if (status < 0)
        session_release(session);
    else
        round_begin(session);
    return status;
}

/* Without options it only joins `measure`. The caller's whole run counts from here. */
static int open_and_join(const struct cw_marker_options *options)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, round_watch_forks);
    session_lock();
    int status = open_session(options);
    session_unlock();
    TRY(status);
    struct marker_thread *thread;
    if (!options && !thread_begin_main())
        return status;
    TRY(thread_get(&thread));
    return status;
}

static int check_options(const struct cw_marker_options *options)
{
    if (options->size < sizeof *options)
        return error_set(EINVAL, "set the options' size to sizeof(struct cw_marker_options)");
    bool is_newer = options->flags & ~(uint64_t)(CW_MARKER_PIN | CW_MARKER_KERNEL);
    for (size_t i = sizeof *options; i < options->size && !is_newer; i++)
        is_newer = ((const char *)options)[i];
    return is_newer
               ? error_set(ENOTSUP, "the options need a later libcorewise than %s", cw_version())
               : 0;
}

int cw_marker_open(const struct cw_marker_options *options)
{
    static const struct cw_marker_options defaults = {.size = sizeof defaults};
    options = options ? options : &defaults;
    TRY(check_options(options));
    return open_and_join(options);
}

static void complain(const char *about)
{
    fprintf(stderr, "corewise: %s: %s\n", about, cw_last_error());
}

static void deliver(const struct cw_result *result)
{
    if (report_path && cw_result_save(result, report_path) >= 0)
        return;
    if (report_path)
        complain(OUTPUT_VARIABLE);
    cw_result_write(result, stderr, CW_FORMAT_TEXT);
}

static int close_session(struct cw_result **result)
{
    if (!session_current)
        return result ? error_measuring_is_off() : 0;
    struct session *session = round_end();
    bool owes_report = reporter == getpid();
    if (session->owner == getpid())
        counter_set_switch(&session->shared, ALL_GROUPS, false);
    struct cw_result *totals = NULL;
    int status = result || owes_report ? totals_of_session(session, &totals) : 0;
    session_release(session);
    if (owes_report && totals)
        deliver(totals);
    else if (owes_report)
        complain(GROUPS_VARIABLE);
    reporter = 0;
    if (result)
        *result = totals;
    else
        result_free(totals);
    return status;
}

int cw_marker_close(struct cw_result **result)
{
    if (result)
        *result = NULL;
    session_lock();
    int status = close_session(result);
    session_unlock();
    return status;
}

static int choose_report_path(struct arena *arena, const char *pattern)
{
    const char *path;
    TRY(output_expand(arena, pattern, &path));
    TRY(output_check(path));
    /* The program may change its folder before it ends. */
    char *folder = pattern[0] == '/' ? NULL : getcwd(NULL, 0);
    bool is_plain = folder && !strchr(folder, '%');
    if (asprintf(&report_path, "%s%s%s", is_plain ? folder : "", is_plain ? "/" : "", pattern) < 0)
        report_path = NULL;
    free(folder);
    return report_path ? 0 : error_no_memory();
}

static int open_as_asked(struct arena *arena, const char *text)
{
    const char **groups = ARENA_NEW(arena, const char *, strlen(text) + 1);
    char *rest = arena_strdup(arena, text);
    if (!groups || !rest)
        return error_no_memory();
    for (size_t i = 0; (groups[i] = strtok_r(rest, ";", &rest)); i++)
        continue;
    struct cw_marker_options options = {.size = sizeof options, .groups = groups};
    int status = open_and_join(&options);
    if (status)
        return status;
    reporter = getpid();
    const char *pattern = secure_getenv(OUTPUT_VARIABLE);
    if (pattern && *pattern && choose_report_path(arena, pattern) < 0)
        complain(OUTPUT_VARIABLE);
    return 0;
}

__attribute__((constructor(101))) static void open_if_asked(void)
{
    int saved_errno = errno;
    const char *groups = secure_getenv(GROUPS_VARIABLE);
    struct arena arena = {0};
    if (groups && *groups && open_as_asked(&arena, groups) < 0)
        complain(GROUPS_VARIABLE);
    else if (!session_current && handover_find((char[HANDOVER_NAME_SIZE]){0}))
        open_and_join(NULL);
    arena_release(&arena);
    errno = saved_errno;
}

__attribute__((destructor(101))) static void close_at_exit(void)
{
    /* A signal handler may have called exit() from within the library. */
    if (LOAD(session_epoch) && !session_locked_by_caller())
        cw_marker_close(NULL);
}

int cw_marker_active(void)
{
    return LOAD(session_epoch) != 0;
}

int cw_marker_group(void)
{
    session_lock();
    int group = session_current ? (int)session_current->group : 0;
    session_unlock();
    return group;
}

int cw_marker_group_count(void)
{
    session_lock();
    int count = session_current ? (int)session_current->layout.group_count : 0;
    session_unlock();
    return count;
}

int cw_marker_next_group(void)
{
    struct marker_thread *thread;
    TRY(thread_get(&thread));
    if (!thread || thread->session->layout.group_count == 1)
        return 0;
    struct session *session = thread->session;
    session_lock();
    if (session == session_current) {
        thread_catch_up(thread, false);
        round_switch_group(session, (session->group + 1) % session->layout.group_count);
        thread_catch_up(thread, true);
    }
    session_unlock();
    if (!LOAD(thread->ledger->groups[thread->group].pair_ticks)) {
        thread_step_aside(thread);
        marker_rehearse(thread);
        thread_step_back(thread);
    }
    return (int)thread->group;
}

int cw_marker_each_group(int (*work)(void *context), void *context)
{
    if (!work)
        return error_set(EINVAL, "cw_marker_each_group needs a function to call");
    int count = cw_marker_group_count(), status = 0;
    for (int i = 0; i < count || i == 0; i++) {
        status = status ? status : work(context);
        TRY(cw_marker_next_group());
    }
    return status;
}
