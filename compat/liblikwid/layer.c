#include "layer.h"
#include "support/status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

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
    fprintf(stderr, "liblikwid: %s\n", text ? text : "out of memory");
    arena_release(&arena);
}

int reported(const char *action, int status)
{
    if (status < 0)
        warn_user("cannot %s: %s", action, cw_last_error());
    return status;
}

static const char *gap_of(const struct cw_table *table, int line)
{
    const struct cw_value *value = cw_table_value(table, line, CW_TOTAL);
    return status_is_refusal(value->status) ? value->note : NULL;
}

static bool is_first_with_its_gap(const struct cw_table *table, int line)
{
    for (int earlier = 0; earlier < line; earlier++)
        if (gap_of(table, earlier) && strcmp(gap_of(table, earlier), gap_of(table, line)) == 0)
            return false;
    return true;
}

void announce_gaps(const struct cw_table *table)
{
    const struct cw_table_info *info = cw_table_describe(table);
    for (int line = 0; line < info->event_count + info->metric_count; line++)
        if (gap_of(table, line) && is_first_with_its_gap(table, line))
            warn_user("group %s has values that are NaN, such as %s: %s", info->group,
                      cw_table_value(table, line, CW_TOTAL)->name, gap_of(table, line));
}

static void announce_notes(const struct group *group, const struct derived *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_news = items[i].note && !items[i].gap.status;
        for (size_t j = 0; is_news && j < i; j++)
            is_news =
                !items[j].note || items[j].gap.status || strcmp(items[j].note, items[i].note) != 0;
        if (is_news)
            warn_user("group %s, %s: %s", group->name, items[i].name, items[i].note);
    }
}

void announce_caveats(const struct group *group)
{
    announce_notes(group, group->quantities, group->quantity_count);
    announce_notes(group, group->metrics, group->metric_count);
}
