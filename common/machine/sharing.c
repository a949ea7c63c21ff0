#include "machine/sharing.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sharing_begin(struct sharing *sharing)
{
    IDSET_FOR_EACH (cpu, sharing->online)
        sharing->sharer_count = (size_t)cpu + 1;
    sharing->sharers = ARENA_NEW(sharing->arena, struct sharer, sharing->sharer_count);
    if (!sharing->sharers)
        return false;
    for (unsigned cpu = 0; cpu < sharing->sharer_count; cpu++) {
        sharing->sharers[cpu].cpu = cpu;
        for (enum sharing_level level = 0; level < SHARING_LEVELS; level++)
            sharing->sharers[cpu].objects[level] = NO_OBJECT;
    }
    return sharing->sharer_count > 0;
}

bool sharing_read_file(struct sharing *sharing, unsigned cpu, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "cpu%u/%s", cpu, name);
    int descriptor = openat(sharing->cpu_folder, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, sharing->text, sizeof sharing->text);
    close(descriptor);
    /* A line without its end was cut short. */
    if (length < 1 || sharing->text[length - 1] != '\n')
        return false;
    sharing->text[length - 1] = '\0';
    return true;
}

bool sharing_add_object(struct sharing *sharing, enum sharing_level level, const char *list)
{
    unsigned lowest = NO_OBJECT, first, last;
    for (const char *cursor = list; *cursor; cursor += *cursor == ',') {
        if (!idset_scan_range(&cursor, &first, &last))
            return false;
        lowest = lowest == NO_OBJECT ? first : lowest;
        for (unsigned cpu = first; cpu <= last; cpu++) {
            if (!idset_has(sharing->online, cpu) ||
                sharing->sharers[cpu].objects[level] != NO_OBJECT)
                return false;
            sharing->sharers[cpu].objects[level] = lowest;
        }
    }
    return true;
}

bool sharing_read_level(struct sharing *sharing, enum sharing_level level, const char *name,
                        const struct idset *cpus)
{
    IDSET_FOR_EACH (cpu, cpus) {
        const unsigned *object = &sharing->sharers[cpu].objects[level];
        if (*object != NO_OBJECT)
            continue;
        if (!sharing_read_file(sharing, (unsigned)cpu, name) ||
            !sharing_add_object(sharing, level, sharing->text) || *object == NO_OBJECT)
            return false;
    }
    return true;
}

/* Sets bit m of cuts[lowest CPU][l] for each object of level l that lies in several of level m. */
static void mark_cuts(const struct sharing *sharing, uint8_t (*cuts)[SHARING_LEVELS])
{
    IDSET_FOR_EACH (cpu, sharing->online) {
        const unsigned *objects = sharing->sharers[cpu].objects;
        for (enum sharing_level level = 0; level < SHARING_LEVELS; level++) {
            if (objects[level] == NO_OBJECT)
                continue;
            const unsigned *of_lowest = sharing->sharers[objects[level]].objects;
            for (enum sharing_level other = 0; other < SHARING_LEVELS; other++)
                cuts[objects[level]][level] |=
                    (uint8_t)((objects[other] != of_lowest[other]) << other);
        }
    }
}

/* The objects make a tree unless two of one CPU's objects cut each other. */
static bool objects_nest(const struct sharing *sharing)
{
    uint8_t(*cuts)[SHARING_LEVELS] =
        arena_alloc(sharing->arena, sharing->sharer_count, sizeof *cuts);
    if (!cuts)
        return false;
    mark_cuts(sharing, cuts);
    IDSET_FOR_EACH (cpu, sharing->online) {
        const unsigned *objects = sharing->sharers[cpu].objects;
        for (enum sharing_level a = 1; a < SHARING_LEVELS; a++)
            for (enum sharing_level b = 0; b < a && objects[a] != NO_OBJECT; b++)
                if (objects[b] != NO_OBJECT &&
                    cuts[objects[a]][a] >> b & cuts[objects[b]][b] >> a & 1)
                    return false;
    }
    return true;
}

/*
 * hwloc orders the branches of its tree by their lowest CPUs. Two CPUs branch apart at the largest
 * objects that they do not share, and those have the lowest CPUs of all that they do not share.
 */
static int compare_compactly(const void *left, const void *right)
{
    const struct sharer *a = left, *b = right;
    if (a->package_id != b->package_id)
        return ORDER_OF(a->package_id, b->package_id);
    unsigned a_branch = a->cpu, b_branch = b->cpu;
    for (enum sharing_level level = 0; level < SHARING_LEVELS; level++) {
        if (a->objects[level] == b->objects[level])
            continue;
        a_branch = a->objects[level] < a_branch ? a->objects[level] : a_branch;
        b_branch = b->objects[level] < b_branch ? b->objects[level] : b_branch;
    }
    return ORDER_OF(a_branch, b_branch);
}

bool sharing_order(const struct sharing *sharing, struct sharer *ordered)
{
    if (!objects_nest(sharing))
        return false;
    size_t count = 0;
    IDSET_FOR_EACH (cpu, sharing->online)
        ordered[count++] = sharing->sharers[cpu];
    qsort(ordered, count, sizeof *ordered, compare_compactly);
    return true;
}
