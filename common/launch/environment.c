#include "launch/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "launch/companion.h"
#include "launch/image.h"
#include "placement/once.h"
#include "placement/order.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

/* The kernel takes 128 KiB a variable, which is this many places. */
enum { MOST_PLACES = 16000 };

static const char *const openmp_binders[] = {"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY",
                                             "KMP_AFFINITY", "KMP_HW_SUBSET"};

struct variables {
    struct arena *arena;
    char **entries;
    size_t count;
};

/* `name` may be a whole entry. */
static char **find(const struct variables *variables, const char *name)
{
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->entries[i], name, length) == 0 &&
            variables->entries[i][length] == '=')
            return &variables->entries[i];
    return NULL;
}

static const char *value_of(const struct variables *variables, const char *name)
{
    char **entry = find(variables, name);
    return entry ? *entry + strlen(name) + 1 : "";
}

static void unset(struct variables *variables, const char *name)
{
    for (char **entry; (entry = find(variables, name));)
        *entry = "";
}

static int append(struct variables *variables, const char *entry)
{
    if (!entry)
        return error_no_memory();
    return ARENA_PUSH(variables->arena, variables->entries, variables->count, (char *)entry);
}

static int put(struct variables *variables, const char *entry)
{
    if (entry)
        unset(variables, entry);
    return append(variables, entry);
}

#define PUT(variables, ...) put(variables, arena_printf((variables)->arena, __VA_ARGS__))

/* Adds an item at the end of a list with colons, unless it is there. */
static int add_item(struct variables *variables, const char *name, const char *item)
{
    const char *list = value_of(variables, name);
    if (text_has_item(list, ":", item))
        return 0;
    return PUT(variables, "%s=%s%s%s", name, list, *list ? ":" : "", item);
}

/*
 * The loader removes LD_LIBRARY_PATH, TMPDIR and the like from the environment of a tool with
 * capabilities. The program has none and needs those variables. Their text is still in memory,
 * between two addresses that /proc/self/stat gives.
 */
static int recover_hidden(struct variables *variables)
{
    enum { START_FIELD = 50, END_FIELD = 51 };
    char stat[2048];
    if (!file_read_start("/proc/self/stat", stat, sizeof stat))
        return 0;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    const char *entry = (const char *)text_stat_field(stat, START_FIELD);
    const char *end = (const char *)text_stat_field(stat, END_FIELD);
    // NOLINTEND(performance-no-int-to-ptr)
    for (; entry < end; entry += strlen(entry) + 1)
        if (strchr(entry, '=') && !find(variables, entry))
            TRY(append(variables, entry));
    return 0;
}

static int add_preload(struct variables *variables, const char *name)
{
    const char *path;
    TRY(companion_find(variables->arena, name, &path));
    if (strchr(path, ':'))
        return error_set(EINVAL,
                         "cannot preload %s: the loader takes no ':' in a path; move the "
                         "installation, or use --set-only",
                         path);
    if (strchr(path, ' ')) {
        /* A blank ends a name in LD_PRELOAD, but not a folder in the search path. */
        const char *folder = arena_strndup(variables->arena, path, strlen(path) - strlen(name) - 1);
        if (!folder)
            return error_no_memory();
        TRY(add_item(variables, "LD_LIBRARY_PATH", folder));
        path = name;
    }
    TRY(add_item(variables, "LD_PRELOAD", path));
    return add_item(variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* A place for every thread, since OpenMP would pack a larger team instead of wrapping round. */
static int place_openmp(struct variables *variables, const struct cpu_list *list)
{
    size_t count = strtoul(value_of(variables, "OMP_NUM_THREADS"), NULL, 10);
    count = count < list->count ? list->count : count;
    count = count > MOST_PLACES ? MOST_PLACES : count;
    char *places = arena_alloc(variables->arena, count, sizeof ",{65535}"), *end = places;
    if (!places)
        return error_no_memory();
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, i ? ",{%u}" : "{%u}", list->cpus[i % list->count]);
    TRY(PUT(variables, "OMP_PLACES=%s", places));
    return put(variables, "OMP_PROC_BIND=close");
}

static void unset_openmp_binders(struct variables *variables)
{
    for (size_t i = 0; i < LENGTH(openmp_binders); i++)
        unset(variables, openmp_binders[i]);
}

/* When pin runs under another pin, the outer one's variables are dropped. */
static void forget_outer_placement(struct variables *variables)
{
    struct order outer;
    if (!order_from_environment(variables->arena, &outer))
        return;
    if (strtoul(value_of(variables, "OMP_NUM_THREADS"), NULL, 10) == outer.list.count)
        unset(variables, "OMP_NUM_THREADS");
    unset_openmp_binders(variables);
    unset(variables, VARIABLE_CPUS);
    unset(variables, VARIABLE_SKIP);
    unset(variables, VARIABLE_QUIET);
    unset(variables, VARIABLE_PER);
    unset(variables, VARIABLE_ONCE);
    unset(variables, VARIABLE_SAID);
}

/* A value that equals the default may be ours as well: a rank's share sets it earlier. */
static int size_openmp(struct variables *variables, const struct environment_request *request)
{
    size_t count = request->placement->cpus.count;
    const char *given = value_of(variables, "OMP_NUM_THREADS");
    if (image_has_thread_counts(request->argv)) {
        if (strtoul(given, NULL, 10) == count)
            unset(variables, "OMP_NUM_THREADS");
        return 0;
    }
    return *given || request->placement->per_process ? 0
                                                     : PUT(variables, "OMP_NUM_THREADS=%zu", count);
}

static int add_placer(struct variables *variables, const struct placement *placement)
{
    const char *cpus = cpu_list_text(variables->arena, &placement->cpus);
    if (!cpus)
        return error_no_memory();
    TRY(PUT(variables, VARIABLE_CPUS "=%s", cpus));
    TRY(put(variables, VARIABLE_ONCE "=" ONCE_UNSET));
    if (placement->quiet)
        TRY(put(variables, VARIABLE_QUIET "=1"));
    if (once_said())
        TRY(PUT(variables, VARIABLE_SAID "=%x", once_said()));
    if (placement->per_thread || placement->per_process)
        TRY(PUT(variables, VARIABLE_PER "=%s", placement->per_thread ? "thread" : "process"));
    return add_preload(variables, PLACER_FILE);
}

static int add_placement(struct variables *variables, const struct environment_request *request)
{
    const struct placement *placement = request->placement;
    forget_outer_placement(variables);
    if (placement->set_only)
        return 0;
    unset_openmp_binders(variables);
    TRY(size_openmp(variables, request));
    if (placement_hands_out_cpus(placement) && !request->is_foreign)
        TRY(add_placer(variables, placement));
    if (!placement_is_per_thread(placement) || request->is_foreign)
        return 0;
    if (!placement->skip_mask)
        return place_openmp(variables, &placement->cpus);
    /* A skip mask counts every thread, so OpenMP's must take their turns with the rest. */
    TRY(PUT(variables, VARIABLE_SKIP "=%#" PRIx64, placement->skip_mask));
    return put(variables, "KMP_AFFINITY=disabled");
}

int environment_build(struct arena *arena, const struct environment_request *request,
                      char ***environment)
{
    const struct placement *placement = request->placement;
    struct variables variables = {.arena = arena};
    for (char **entry = environ; entry && *entry; entry++)
        TRY(append(&variables, *entry));
    if (getauxval(AT_SECURE))
        TRY(recover_hidden(&variables));
    for (const char *const *extra = request->extra; extra && *extra; extra++)
        TRY(put(&variables, *extra));
    if (placement->cpus.count)
        TRY(add_placement(&variables, request));
    /* The placer comes first, since it tells threads by the code that starts them. */
    for (const char *const *name = request->preload; name && *name && !request->is_foreign; name++)
        TRY(add_preload(&variables, *name));
    /* The leak check ends a program that is being traced. */
    if (placement->audit)
        TRY(add_item(&variables, "LSAN_OPTIONS", "detect_leaks=0"));

    char **kept = *environment = ARENA_NEW(arena, char *, variables.count + 1);
    if (!kept)
        return error_no_memory();
    for (size_t i = 0; i < variables.count; i++)
        if (*variables.entries[i])
            *kept++ = variables.entries[i];
    return 0;
}

const char *environment_overruled(const struct placement *placement)
{
    if (!placement->cpus.count || placement->set_only || secure_getenv(VARIABLE_CPUS))
        return NULL;
    for (size_t i = 0; i < LENGTH(openmp_binders); i++)
        if (secure_getenv(openmp_binders[i]))
            return openmp_binders[i];
    return NULL;
}
