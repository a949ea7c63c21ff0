/* What LIKWID calls CPUs, counters and metrics, for the programs and liblikwid alike. */
#pragma once

#include "events/group.h"

#define LIKWID_RUNTIME "Runtime (RDTSC) [s]"

struct event_label {
    const char *event;   /* NULL when memory runs out */
    const char *counter; /* with its options; NULL if the user named none */
};

/* "EVENT:PMC0:KERNEL" is the event EVENT on the counter PMC0:KERNEL. */
struct event_label label_event(struct arena *arena, const struct event *event);
const char *label_metric(const struct derived *metric);
/* How many metrics LIKWID shows: none for a list of events that has only the runtime. */
size_t labelled_metric_count(const struct group *group);

/*
 * What LIKWID prints as "CPU type" for its short name of a CPU, such as "zen3". Gives `otherwise`
 * for NULL or a name that is not known.
 */
const char *cpu_type_name(const char *short_name, const char *otherwise);

/* A message with LIKWID's calls and options in place of ours; NULL if memory runs out. */
const char *in_likwid_terms(struct arena *arena, const char *text);
