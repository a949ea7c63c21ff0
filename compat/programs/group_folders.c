#include "group_folders.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "events/catalog_contents.h"
#include "events/inventory.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

const char *configured_group_path(struct arena *arena)
{
    enum { MOST_BYTES = 1 << 20 };
    const char *path = secure_getenv("LIKWID_CFG_FILE");
    char *text;
    if (file_read_text(arena, path ? path : "/etc/likwid.cfg", MOST_BYTES, &text) < 0)
        return NULL;
    struct lines lines = lines_of(text);
    for (char *line; (line = lines_next(&lines));)
        if (strcmp(text_trim(strsep(&line, "=")), "groupPath") == 0 && line)
            return text_trim(line);
    return NULL;
}

static const char *if_present(const char *path)
{
    return path && access(path, F_OK) == 0 ? path : NULL;
}

/* That of the first installation on PATH, whose programs ours now hide; or NULL. */
static const char *site_group_path(struct arena *arena)
{
    const char *found = NULL;
    for (const char *rest = secure_getenv("PATH"); !found && rest && *rest;) {
        int length = (int)strcspn(rest, ":");
        if (*rest == '/')
            found =
                if_present(arena_printf(arena, "%.*s/../share/likwid/perfgroups", length, rest));
        rest += length + (rest[length] == ':');
    }
    return found;
}

static const char *folder_for_cpu(const struct catalog *catalog, struct arena *arena,
                                  const char *path)
{
    const char *cpu = catalog->match.likwid;
    return path && cpu ? arena_printf(arena, "%s/%s", path, cpu) : NULL;
}

static const char *file_under(const struct catalog *catalog, struct arena *arena, const char *path,
                              const char *name)
{
    const char *folder = folder_for_cpu(catalog, arena, path);
    return folder ? if_present(arena_printf(arena, "%s/%s.txt", folder, name)) : NULL;
}

int group_locate(struct catalog *catalog, struct arena *arena, const char *configured,
                 const char **text)
{
    if (strpbrk(*text, ":,"))
        return 0;
    TRY(catalog_need(catalog, CATALOG_LIKWID_GROUPS));
    const char *file = file_under(catalog, arena, configured, *text);
    if (!file && !data_file_named(&catalog->groups, *text))
        file = file_under(catalog, arena, site_group_path(arena), *text);
    *text = file ? file : *text;
    return 0;
}

static bool has_likwids_form(const char *events)
{
    for (const char *event = events; event; event = strchr(event, ',')) {
        event += *event == ',';
        event += strspn(event, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        if (*event != ':')
            return false;
    }
    return true;
}

bool group_is_likwids(const struct catalog *catalog, struct arena *arena, const char *text)
{
    if (strpbrk(text, ":,"))
        return has_likwids_form(text);
    const char *home = secure_getenv("HOME");
    return file_under(catalog, arena, configured_group_path(arena), text) ||
           file_under(catalog, arena, site_group_path(arena), text) ||
           (home &&
            file_under(catalog, arena, arena_printf(arena, "%s/.likwid/groups", home), text));
}

static int add_group(struct catalog *catalog, struct arena *arena, const char *name_or_path,
                     struct group_files *groups)
{
    struct group_file file;
    int found =
        name_or_path ? catalog_find_group(catalog, arena, name_or_path, &file) : error_no_memory();
    if (found < 0) {
        const char *complaint = arena_strdup(arena, cw_last_error());
        return complaint ? ARENA_PUSH(arena, groups->complaints, groups->complaint_count, complaint)
                         : error_no_memory();
    }
    for (size_t i = 0; found && i < groups->count; i++)
        found = strcmp(groups->items[i].name, file.name) != 0;
    return found ? ARENA_PUSH(arena, groups->items, groups->count, file) : 0;
}

int groups_add_folder(struct catalog *catalog, struct arena *arena, const char *folder,
                      struct group_files *groups)
{
    const char **names;
    size_t count = 0;
    if (if_present(folder))
        TRY(file_list(arena, folder, &names, &count));
    for (size_t i = 0; i < count; i++)
        if (text_ends_with(names[i], ".txt"))
            TRY(add_group(catalog, arena, arena_printf(arena, "%s/%s", folder, names[i]), groups));
    return 0;
}

int groups_add_all(struct catalog *catalog, struct arena *arena, const char *configured,
                   struct group_files *groups)
{
    const char **names;
    size_t count;
    TRY(inventory_groups(catalog, arena, &names, &count));
    TRY(groups_add_folder(catalog, arena, folder_for_cpu(catalog, arena, configured), groups));
    for (size_t i = 0; i < count; i++)
        TRY(add_group(catalog, arena, names[i], groups));
    return groups_add_folder(catalog, arena, folder_for_cpu(catalog, arena, site_group_path(arena)),
                             groups);
}
