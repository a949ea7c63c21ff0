#include "labels.h"

#include <string.h>

#include "support/text.h"

struct event_label label_event(struct arena *arena, const struct event *event)
{
    for (const char *colon = event->name; event->alias && (colon = strchr(colon, ':')); colon++)
        if (text_starts_with(colon + 1, event->alias))
            return (struct event_label){
                arena_strndup(arena, event->name, (size_t)(colon - event->name)), colon + 1};
    return (struct event_label){event->name, event->alias};
}

/* Only our own name for the runtime is translated; one that a user chose stays. */
const char *label_metric(const struct derived *metric)
{
    return strcmp(metric->name, RUNTIME_NAME) == 0 ? LIKWID_RUNTIME : metric->name;
}

size_t labelled_metric_count(const struct group *group)
{
    bool only_runtime = group->metric_count == 1 && metric_is_runtime(group->metrics);
    return group->is_event_list && only_runtime ? 0 : group->metric_count;
}

const char *cpu_type_name(const char *short_name, const char *otherwise)
{
    static const char *const types[][2] = {
        {"haswellEP", "Intel Xeon Haswell EN/EP/EX processor"},
        {"broadwellEP", "Intel Xeon Broadwell EN/EP/EX processor"},
        {"skylake", "Intel Skylake processor"},
        {"skylakeX", "Intel Skylake SP processor"},
        {"CLX", "Intel Cascadelake SP processor"},
        {"ICX", "Intel Icelake SP processor"},
        {"zen2", "AMD K17 (Zen2) architecture"},
        {"zen3", "AMD K19 (Zen3) architecture"},
        {"arm64fx", "Fujitsu A64FX"},
    };
    for (size_t i = 0; short_name && i < LENGTH(types); i++)
        if (strcmp(short_name, types[i][0]) == 0)
            return types[i][1];
    return otherwise;
}

const char *in_likwid_terms(struct arena *arena, const char *text)
{
    static const char *const terms[][2] = {
        {", or count fewer calls with cw_region_sample()", ""},
        {"cw_marker_next_group()", "LIKWID_MARKER_SWITCH"},
        {", or use --separate", ", or measure one group in a run"},
        {"<corewise/marker.h>", "<likwid-marker.h>"},
        {"built with COREWISE_DISABLE", "built without -DLIKWID_PERFMON"},
        {"loaded libcorewise", "loaded liblikwid"},
        {"measure -a ", "likwid-perfctr -a "},
        {"measure -e ", "likwid-perfctr -e "},
    };
    for (size_t i = 0; i < LENGTH(terms); i++)
        for (const char *at; text && (at = strstr(text, terms[i][0]));)
            text = arena_printf(arena, "%.*s%s%s", (int)(at - text), text, terms[i][1],
                                at + strlen(terms[i][0]));
    return text;
}
