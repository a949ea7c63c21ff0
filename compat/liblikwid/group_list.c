/* Lists of groups, as three arrays that the caller gives back. */
#include <stdlib.h>

#include "group_folders.h"
#include "layer.h"
#include "likwid.h"

static void free_list(char **list, int count)
{
    for (int i = 0; list && i < count; i++)
        free(list[i]);
    free(list);
}

void perfmon_returnGroups(int count, char **names, char **summaries, char **descriptions)
{
    free_list(names, count);
    free_list(summaries, count);
    free_list(descriptions, count);
}

void perfgroup_returnGroups(int count, char **names, char **summaries, char **descriptions)
{
    perfmon_returnGroups(count, names, summaries, descriptions);
}

static int hand_over(const struct group_files *groups, char ***names, char ***summaries,
                     char ***descriptions)
{
    char **lists[] = {calloc(groups->count + 1, sizeof(char *)),
                      calloc(groups->count + 1, sizeof(char *)),
                      calloc(groups->count + 1, sizeof(char *))};
    bool is_whole = lists[0] && lists[1] && lists[2];
    for (size_t i = 0; is_whole && i < groups->count; i++) {
        const struct group_file *file = &groups->items[i];
        const char *texts[] = {file->name, file->summary, file->description};
        for (size_t j = 0; j < LENGTH(texts); j++)
            is_whole &= (lists[j][i] = strdup(texts[j] ? texts[j] : "")) != NULL;
    }
    if (!is_whole) {
        perfmon_returnGroups((int)groups->count, lists[0], lists[1], lists[2]);
        return error_no_memory();
    }
    *names = lists[0];
    *summaries = lists[1];
    *descriptions = lists[2];
    return (int)groups->count;
}

static int gather(struct arena *arena, const char *path, const char *cpu,
                  struct group_files *groups)
{
    struct catalog *catalog;
    TRY(layer_catalog(&catalog));
    int status =
        cpu ? groups_add_folder(catalog, arena, arena_printf(arena, "%s/%s", path, cpu), groups)
            : groups_add_all(catalog, arena, path, groups);
    for (size_t i = 0; i < groups->complaint_count; i++)
        warn_user("%s", groups->complaints[i]);
    catalog_free(catalog);
    return status;
}

/* Those in the path's folder for that CPU; without a CPU, all that can be counted here by name. */
static int list_groups(const char *path, const char *cpu, char ***names, char ***summaries,
                       char ***descriptions)
{
    if (!names || !summaries || !descriptions)
        return -EINVAL;
    *names = *summaries = *descriptions = NULL;
    LOCK_LAYER();
    struct arena arena = {0};
    struct group_files groups = {0};
    int status = gather(&arena, path, cpu, &groups);
    if (status >= 0)
        status = hand_over(&groups, names, summaries, descriptions);
    arena_release(&arena);
    return reported("list the groups", status);
}

int perfmon_getGroups(char ***names, char ***summaries, char ***descriptions)
{
    return list_groups(get_configuration()->groupPath, NULL, names, summaries, descriptions);
}

int perfgroup_getGroups(const char *path, const char *cpu, char ***names, char ***summaries,
                        char ***descriptions)
{
    return list_groups(path, path ? cpu : NULL, names, summaries, descriptions);
}
