#include "timeline.h"

#include <stdlib.h>
#include <string.h>

#include "columns.h"
#include "support/status.h"
#include "tool.h"

static const struct value_lines *shown(const struct cpu_columns *table)
{
    return table->metrics.count ? &table->metrics : &table->events;
}

static int print_headings(struct observer *self, struct progress *progress)
{
    const struct likwid_timeline *timeline = self->context;
    const struct run *run = progress->run;
    printf("%s# HWThreads: %s\n", timeline->prefix, joined_cpus(&run->cpus, "|"));
    for (size_t i = 0; i < run->group_count; i++) {
        struct cpu_columns table = columns_of_group(&lasting, &run->groups[i]);
        printf("%s# GID|%sCount|CpuCount|Total runtime [s]", timeline->prefix,
               table.metrics.count ? "Metrics" : "Event");
        for (size_t j = 0; j < shown(&table)->count; j++)
            printf("|%s", shown(&table)->items[j].name);
        putchar('\n');
    }
    fflush(stdout);
    return 0;
}

static void print_value(FILE *line, char separator, const struct value *value)
{
    char text[32] = "-";
    if (status_has_number(value->status))
        snprintf(text, sizeof text, "%.14g", value->number);
    fprintf(line, "%c%s%s", separator, text,
            status_has_number(value->status) && !strpbrk(text, ".e") ? ".0" : "");
}

static int print_interval(struct observer *self, struct progress *progress,
                          const struct section *interval)
{
    struct likwid_timeline *timeline = self->context;
    const char gap = timeline->separator;
    struct arena scratch = {0};
    struct rank_section rank_section = {progress->run, .section = interval};
    struct cpu_columns table = columns_of_topic(
        &scratch, &(struct topic){.rank_sections = &rank_section, .rank_section_count = 1});
    const struct value_lines *lines = shown(&table);
    notes_gather(&timeline->notes, &rank_section);

    /* In one write, since the program shares stderr. */
    char *text = NULL;
    size_t size;
    FILE *line = allocated(open_memstream(&text, &size));
    fprintf(line, "%s%zu%c%zu%c%zu%c%.14g", timeline->prefix, interval->group + 1, gap,
            lines->count, gap, table.column_count, gap, interval->end_time);
    for (size_t i = 0; i < lines->count; i++)
        for (size_t j = 0; j < table.column_count; j++)
            print_value(line, gap, &lines->items[i].cells[j]);
    putc('\n', line);
    fclose(line);
    fputs(allocated(text), stderr);
    free(text);
    arena_release(&scratch);
    return 0;
}

void timeline_join(struct likwid_timeline *timeline, struct run_request *request)
{
    timeline->observer = (struct observer){.next = request->observers,
                                           .context = timeline,
                                           .starting = print_headings,
                                           .interval = print_interval};
    request->observers = &timeline->observer;
}
