/*
 * likwid_markerInit() and likwid_markerClose(); a round is the time between them. Init switches the
 * markers on as the LIKWID_* variables say, unless a tool has switched them on already.
 */
#include <stdlib.h>
#include <unistd.h>

#include <corewise/marker.h>
#include <corewise/placement.h>

#include "event_sets.h"
#include "group_folders.h"
#include "likwid.h"
#include "machine/expression.h"
#include "machine/shortcut.h"
#include "marker_file.h"
#include "markers.h"
#include "placement/order.h"
#include "results/store.h"
#include "support/output.h"
#include "support/text.h"

static struct {
    struct arena arena;
    _Atomic pid_t process; /* that called Init */
    bool owns_markers;     /* it was Init that switched them on */
    const char *path;
} current;

struct settings {
    const char **groups; /* NULL at the end */
    size_t group_count;
    const char *cpu_text;
    struct cpu_list cpus;
};

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static const char *missing_variable(void)
{
    static const char *const names[] = {"LIKWID_MODE", "LIKWID_EVENTS", "LIKWID_THREADS",
                                        "LIKWID_FILEPATH"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (!variable(names[i]))
            return names[i];
    return NULL;
}

static int read_groups(struct settings *settings)
{
    const char *events = variable("LIKWID_EVENTS");
    char *rest = arena_strdup(&current.arena, events ? events : "");
    if (!rest || !(settings->groups = ARENA_NEW(&current.arena, const char *, strlen(rest) + 1)))
        return error_no_memory();
    while ((settings->groups[settings->group_count] = strtok_r(rest, "|", &rest)))
        settings->group_count++;
    return 0;
}

static int locate_groups(struct settings *settings)
{
    struct catalog *catalog;
    TRY(layer_catalog(&catalog));
    int status = 0;
    for (const char **text = settings->groups; status >= 0 && *text; text++)
        status = group_locate(catalog, &current.arena, get_configuration()->groupPath, text);
    catalog_free(catalog);
    return status;
}

static int read_cpus(struct settings *settings)
{
    const char *text = variable("LIKWID_THREADS");
    settings->cpu_text = text ? text : "N:";
    /* The layer's own machine allows only the caller's CPUs, and a second full one is slow. */
    unsigned needs = expression_needs(settings->cpu_text) | MACHINE_WHOLE_CPUSET;
    struct cw_machine *machine = machine_load_short(settings->cpu_text, needs);
    if (!machine)
        TRY(machine_load(NULL, needs, &machine));
    int status = expression_resolve(machine, &current.arena, settings->cpu_text, &settings->cpus);
    machine_free(machine);
    return status < 0 ? error_prefix(status, "LIKWID_THREADS") : 0;
}

/* Under likwid-pin the threads have their CPUs already, which pinning the first would undo. */
static int switch_on(const struct settings *settings)
{
    bool pins = variable("LIKWID_PIN") && !variable(VARIABLE_CPUS);
    struct cw_marker_options options = {.size = sizeof options,
                                        .groups = settings->groups,
                                        .cpus = settings->cpu_text,
                                        .flags = pins ? CW_MARKER_PIN : 0};
    if (pins && !cw_marker_active())
        TRY(from_library(cw_thread_pin(settings->cpus.cpus[0])));
    int status = from_library(cw_marker_open(&options));
    TRY(status);
    current.owns_markers = status == 0;
    return 0;
}

/* The public interface hides a result's groups and notices, so we read them from its JSON. */
static int look_inside(const struct cw_result *result, struct cw_result **copy)
{
    char *text = NULL;
    size_t size;
    FILE *stream = (*copy = result_new()) ? open_memstream(&text, &size) : NULL;
    if (!stream)
        return error_no_memory();
    int status = from_library(cw_result_write(result, stream, CW_FORMAT_JSON));
    fclose(stream);
    if (status >= 0)
        status = result_read_json(*copy, text, size);
    free(text);
    return status;
}

/* The groups that are counted need not be those of the variables: a tool's choice stands. */
static int adopt_groups(const struct settings *settings, const struct run *run)
{
    const char **texts = ARENA_NEW(&current.arena, const char *, run->group_count);
    if (!texts)
        return error_no_memory();
    for (size_t i = 0; i < run->group_count; i++)
        texts[i] =
            settings->group_count == run->group_count ? settings->groups[i] : run->groups[i].name;
    return event_sets_adopt(&settings->cpus, run->groups, texts, run->group_count);
}

/* The first tables are those of the whole run, one for each group. */
static void announce_groups(const struct cw_result *result, const struct run *run)
{
    struct cw_table *table;
    for (size_t i = 0; i < run->group_count && cw_result_table(result, (int)i, &table) >= 0; i++) {
        announce_group(&run->groups[i], table);
        cw_table_free(table);
    }
}

static int learn_groups(const struct settings *settings)
{
    struct cw_result *result, *copy;
    TRY(from_library(cw_marker_result(&result)));
    int status = look_inside(result, &copy);
    if (status >= 0)
        status = adopt_groups(settings, copy->runs[0]);
    if (status >= 0 && current.owns_markers)
        announce_groups(result, copy->runs[0]);
    result_free(copy);
    cw_result_free(result);
    return status;
}

static int begin_round(void)
{
    const char *path = variable("LIKWID_FILEPATH");
    if (!cw_marker_active() && missing_variable())
        return error_set(EINVAL, "%s is not set; run the program under likwid-perfctr -m",
                         missing_variable());
    if (path && !(current.path = arena_strdup(&current.arena, path)))
        return error_no_memory();
    struct settings settings = {0};
    TRY(read_groups(&settings));
    if (!cw_marker_active())
        TRY(locate_groups(&settings));
    TRY(read_cpus(&settings));
    TRY(switch_on(&settings));
    if (path && current.owns_markers && output_check(path) < 0)
        warn_user("%s; unless that changes, the results go to standard error", cw_last_error());
    return learn_groups(&settings);
}

static void end_round(void)
{
    markers_are_on = false;
    if (current.owns_markers)
        cw_marker_close(NULL);
    forget_unit_claims();
    arena_release(&current.arena);
    current.process = 0;
    current.owns_markers = false;
    current.path = NULL;
}

void likwid_markerInit(void)
{
    LOCK_LAYER();
    if (markers_are_on)
        return;
    if (reported("measure regions", begin_round()) < 0) {
        end_round();
        return;
    }
    current.process = getpid();
    markers_are_on = true;
}

int likwid_markerWriteFile(const char *path)
{
    LOCK_LAYER();
    if (!markers_are_on || !path)
        return -EFAULT;
    struct cw_result *result;
    TRY(reported("save the regions", from_library(cw_marker_result(&result))));
    int status = reported("save the regions", marker_file_write(result, path));
    cw_result_free(result);
    return status;
}

static void pass_on_warnings(const struct cw_result *result)
{
    struct cw_result *copy;
    if (look_inside(result, &copy) >= 0)
        for (size_t i = 0; i < copy->runs[0]->notice_count; i++) {
            const struct notice *notice = &copy->runs[0]->notices[i];
            const char *text = notice_text(&copy->arena, notice);
            if (notice->is_warning && text)
                warn_user("%s", text);
        }
    result_free(copy);
}

/* Saves the results. If that fails and no tool is there to report them, prints them instead. */
static void deliver(const char *path)
{
    struct cw_result *result;
    if (reported("save the regions", from_library(cw_marker_result(&result))) < 0)
        return;
    int status = reported("save the regions", marker_file_write(result, path));
    if (current.owns_markers && status < 0)
        cw_result_write(result, stderr, CW_FORMAT_TEXT);
    else if (current.owns_markers)
        pass_on_warnings(result);
    cw_result_free(result);
}

void likwid_markerClose(void)
{
    LOCK_LAYER();
    if (!markers_are_on)
        return;
    const char *path = variable("LIKWID_FILEPATH");
    if (path || current.path)
        deliver(path ? path : current.path);
    end_round();
}

/*
 * Closes for a program that did not. A forked child must not, and under measure -m, whose file is
 * in /proc, there is no need.
 */
__attribute__((destructor)) static void close_at_exit(void)
{
    if (current.process != getpid())
        return;
    if (current.owns_markers || (current.path && !text_starts_with(current.path, "/proc/")))
        likwid_markerClose();
}
