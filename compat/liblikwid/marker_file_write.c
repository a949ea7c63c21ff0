/* Turns a result of the markers into LIKWID's file; marker_file.h shows the format. */
#include <unistd.h>

#include "event_sets.h"
#include "marker_file.h"
#include "support/output.h"
#include "support/text.h"

static void insert_in_order(struct marked_region *region, const struct thread_counts *counts)
{
    size_t slot = region->thread_count++,
           position = cpu_list_position(&perfmon.cpus, (unsigned)counts->cpu);
    for (; slot &&
           cpu_list_position(&perfmon.cpus, (unsigned)region->threads[slot - 1].cpu) > position;
         slot--)
        region->threads[slot] = region->threads[slot - 1];
    region->threads[slot] = *counts;
}

static int collect_threads(struct arena *arena, struct marked_region *region,
                           const struct group *group, const struct cw_table *table)
{
    int scope_count = cw_table_describe(table)->scope_count;
    if (!(region->threads = ARENA_NEW(arena, struct thread_counts, (size_t)scope_count)))
        return error_no_memory();
    for (int scope = 0; scope < scope_count; scope++) {
        const struct cw_scope *about = cw_table_scope(table, scope);
        if (scope_is_unit(table, scope) || !about->calls)
            continue;
        struct thread_counts counts;
        TRY(thread_counts_new(arena, group, about->cpu, &counts));
        thread_counts_fill(&counts, group, table, scope);
        insert_in_order(region, &counts);
    }
    return threads_add_units(region->threads, region->thread_count, group, table);
}

static int collect_region(struct marker_file *file, const struct cw_table *table)
{
    const struct cw_table_info *info = cw_table_describe(table);
    struct marked_region region = {.group = (int)perfmon.first_marker_set + info->group_index};
    if (!info->region || !event_set_at(region.group))
        return 0;
    TRY(collect_threads(&file->arena, &region, event_set_group(region.group), table));
    if (!region.thread_count)
        return 0;
    if (!(region.tag = text_printable(&file->arena, info->region)))
        return error_no_memory();
    if (region.thread_count > file->thread_count)
        file->thread_count = region.thread_count;
    return ARENA_PUSH(&file->arena, file->regions, file->region_count, region);
}

static int collect(struct marker_file *file, const struct cw_result *result)
{
    file->thread_count = perfmon.cpus.count;
    file->group_count = perfmon.first_marker_set + perfmon.marker_set_count;
    for (int i = 0; i < cw_result_table_count(result); i++) {
        struct cw_table *table;
        TRY(from_library(cw_result_table(result, i, &table)));
        int status = collect_region(file, table);
        cw_table_free(table);
        TRY(status);
    }
    return 0;
}

/* With more digits than LIKWID writes, so that counts stay exact. */
static void write_real(FILE *stream, double number)
{
    char text[32];
    text_format(text, sizeof text, "%.15e", number);
    fprintf(stream, "%s ", text);
}

static int write_lines(FILE *stream, enum output_format format, const void *context)
{
    (void)format;
    const struct marker_file *file = context;
    fprintf(stream, "%zu %zu %zu\n", file->thread_count, file->region_count, file->group_count);
    for (size_t i = 0; i < file->region_count; i++)
        fprintf(stream, "%zu:%s-%d\n", i, file->regions[i].tag, file->regions[i].group);
    for (size_t i = 0; i < file->region_count; i++) {
        const struct marked_region *region = &file->regions[i];
        for (size_t j = 0; j < region->thread_count; j++) {
            const struct thread_counts *thread = &region->threads[j];
            fprintf(stream, "%zu %d %d %d ", i, region->group, thread->cpu, thread->calls);
            write_real(stream, thread->seconds);
            fprintf(stream, "%zu ", thread->event_count);
            for (size_t event = 0; event < thread->event_count; event++)
                write_real(stream, thread->events[event]);
            fputc('\n', stream);
        }
    }
    return 0;
}

int marker_file_write(const struct cw_result *result, const char *path)
{
    struct marker_file file = {0};
    int status = collect(&file, result);
    /* Under measure -m the path names a memfd. It cannot be replaced, only emptied and written. */
    if (status >= 0 && text_starts_with(path, "/proc/") && truncate(path, 0) < 0 && errno != EINVAL)
        status = error_from_errno("cannot write %s", path);
    if (status >= 0)
        status = output_write(&(struct output){.path = path}, write_lines, &file);
    arena_release(&file.arena);
    return status;
}
