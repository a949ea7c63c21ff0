#include "layer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "labels.h"
#include "support/status.h"

static const pthread_mutex_t FREE_LOCK = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int layer_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void layer_unlock(const int *held)
{
    (void)held;
    pthread_mutex_unlock(&lock);
}

/* After a fork, the thread that held the lock may not exist in the child. */
static void free_lock(void)
{
    memcpy(&lock, &FREE_LOCK, sizeof lock);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, free_lock);
}

int from_library(int status)
{
    if (status >= 0)
        return status;
    /*
     * The message is in libcorewise.so; a plain call would reach our hidden copy of the function.
     */
    const char *(*last_error)(void) = (const char *(*)(void))dlsym(RTLD_DEFAULT, "cw_last_error");
    error_record("%s", last_error ? last_error() : strerror(-status));
    return status;
}

void warn_user(const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    text = text ? in_likwid_terms(&arena, text) : NULL;
    fprintf(stderr, "liblikwid: %s\n", text ? text : "out of memory");
    arena_release(&arena);
}

int reported(const char *action, int status)
{
    if (status < 0)
        warn_user("cannot %s: %s", action, cw_last_error());
    return status;
}

bool is_new_cause(struct told_causes *told, const char *cause)
{
    for (size_t i = 0; cause && i < told->count; i++)
        if (strcmp(told->causes[i], cause) == 0)
            return false;
    const char *copy = cause ? arena_strdup(&told->arena, cause) : NULL;
    if (copy)
        ARENA_PUSH(&told->arena, told->causes, told->count, copy);
    return cause;
}

static void announce_notes(const struct group *group, const struct derived *items, size_t count)
{
    struct told_causes told = {0};
    for (size_t i = 0; i < count; i++)
        if (!items[i].gap.status && is_new_cause(&told, items[i].note))
            warn_user("group %s, %s: %s", group->name, items[i].name, items[i].note);
    arena_release(&told.arena);
}

void announce_group(const struct group *group, const struct cw_table *table)
{
    const struct cw_table_info *info = cw_table_describe(table);
    struct told_causes told = {0};
    for (int line = 0; line < info->event_count + info->metric_count; line++) {
        const struct cw_value *value = cw_table_value(table, line, CW_TOTAL);
        if (status_is_refusal(value->status) && is_new_cause(&told, value->note))
            warn_user("group %s has values that are NaN, such as %s: %s", info->group, value->name,
                      value->note);
    }
    arena_release(&told.arena);
    announce_notes(group, group->quantities, group->quantity_count);
    announce_notes(group, group->metrics, group->metric_count);
}
