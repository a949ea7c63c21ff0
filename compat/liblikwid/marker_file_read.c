/* Parses LIKWID's file of marker results; marker_file.h shows the format. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "marker_file.h"
#include "support/file.h"
#include "support/text.h"

enum { MOST_BYTES = 1 << 30 };

static bool take_real(char **rest, double *number)
{
    char *start = *rest;
    *number = text_scan_double(start, rest);
    return *rest != start;
}

static bool take_int(char **rest, int least, int *number)
{
    char *start = *rest;
    long value = strtol(start, rest, 10);
    *number = (int)value;
    return *rest != start && value >= least && value <= INT_MAX;
}

static int expected(const char *what)
{
    return error_set(EINVAL, "expected %s", what);
}

static int read_header(struct marker_file *file, char *line, size_t size)
{
    int threads, regions, groups;
    if (!line || !take_int(&line, 0, &threads) || !take_int(&line, 0, &regions) ||
        !take_int(&line, 0, &groups) || *line || (size_t)regions > size)
        return expected("the numbers of threads, regions and groups");
    file->thread_count = (size_t)threads;
    file->region_count = (size_t)regions;
    file->group_count = (size_t)groups;
    file->regions = ARENA_NEW(&file->arena, struct marked_region, file->region_count);
    return file->regions ? 0 : error_no_memory();
}

static int read_tag(struct marker_file *file, char *line)
{
    char *dash = strrchr(line, '-'), *rest = dash ? dash + 1 : NULL;
    int id, group;
    if (!dash || !take_int(&line, 0, &id) || *line != ':' || (size_t)id >= file->region_count ||
        dash < line || !take_int(&rest, 0, &group) || *rest)
        return expected("REGION:TAG-GROUP, of a region that the first line counts");
    *dash = '\0';
    file->regions[id].tag = line + 1;
    file->regions[id].group = group;
    return 0;
}

static int read_row(struct marker_file *file, char *line)
{
    struct thread_counts counts;
    int id, group, count;
    if (!take_int(&line, 0, &id) || (size_t)id >= file->region_count ||
        !take_int(&line, 0, &group) || !take_int(&line, -1, &counts.cpu) ||
        !take_int(&line, 0, &counts.calls) || !take_real(&line, &counts.seconds) ||
        !take_int(&line, 0, &count) || (size_t)count > strlen(line))
        return expected("a known region, its group, CPU, calls, seconds and number of events");
    counts.event_count = (size_t)count;
    if (!(counts.events = ARENA_NEW(&file->arena, double, counts.event_count)))
        return error_no_memory();
    for (int i = 0; i < count; i++)
        if (!take_real(&line, &counts.events[i]))
            return expected("a value for each event");
    struct marked_region *region = &file->regions[id];
    return ARENA_PUSH(&file->arena, region->threads, region->thread_count, counts);
}

static int read_lines(struct marker_file *file, struct lines *lines, size_t size)
{
    TRY(read_header(file, lines_next(lines), size));
    for (char *line; (line = lines_next(lines));)
        if (*line)
            TRY(strchr(line, ':') ? read_tag(file, line) : read_row(file, line));
    for (size_t i = 0; i < file->region_count; i++)
        if (!file->regions[i].tag)
            return error_set(EINVAL, "it ends without the tag of region %zu", i);
    return 0;
}

int marker_file_read(struct marker_file *file, const char *path)
{
    char *text;
    TRY(file_read_text(&file->arena, path, MOST_BYTES, &text));
    size_t size = strlen(text);
    struct lines lines = lines_of(text);
    int status = read_lines(file, &lines, size);
    return status < 0 ? error_prefix(status, "%s:%u", path, lines.number) : 0;
}
