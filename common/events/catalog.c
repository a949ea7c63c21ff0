#include "events/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "events/catalog_contents.h"
#include "events/generic.h"
#include "events/group_file.h"
#include "support/error.h"
#include "support/text.h"

int catalog_load(const struct cw_machine *machine, struct catalog **catalog)
{
    if (!(*catalog = calloc(1, sizeof **catalog)))
        return error_no_memory();
    (*catalog)->machine = machine;
    return 0;
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    tables_release(&catalog->tables);
    machine_free(catalog->with_caches);
    machine_free(catalog->with_devices);
    arena_release(&catalog->arena);
    free(catalog);
}

int catalog_use_tables(struct catalog *catalog, const char *folder)
{
    catalog->tables_folder = folder;
    return folder ? tables_check_folder(&catalog->arena, folder, &catalog->machine->identity) : 0;
}

const char *catalog_cpu_name(struct catalog *catalog)
{
    return catalog_need(catalog, CATALOG_MATCH) < 0 ? "generic" : catalog->match.title;
}

/* Tells a path from an event such as cpu/event=1/u, which has slashes too. */
static bool is_path(const char *text)
{
    struct stat status;
    const char *last = strrchr(text, '/');
    if (text_ends_with(text, ".txt") || *text == '/' || text_starts_with(text, "./") ||
        text_starts_with(text, "../"))
        return true;
    return last && last[1] && stat(text, &status) == 0;
}

int catalog_find_group(struct catalog *catalog, struct arena *arena, const char *text,
                       struct group_file *group)
{
    bool path = is_path(text);
    if (!path && (strpbrk(text, ",/:") || generic_event_named(text)))
        return 0;
    TRY(catalog_need(catalog, CATALOG_GROUPS));
    struct data_file at_path;
    const struct data_file *file = path ? &at_path : data_file_named(&catalog->groups, text);
    if (path)
        TRY(data_file_at(arena, text, &at_path));
    if (!file) {
        TRY(catalog_need(catalog, CATALOG_LIKWID_GROUPS));
        if (!(file = data_file_named(&catalog->groups, text)))
            return 0;
    }
    TRY(group_file_read(arena, &catalog->groups, file, group));
    return 1;
}
