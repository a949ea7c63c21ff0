#include "events/tables.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "events/data_files.h"
#include "events/names.h"
#include "events/table_builtin.h"
#include "events/table_map.h"
#include "support/file.h"
#include "support/text.h"

#define MAP_FILE "mapfile.csv"

static bool holds(struct arena *arena, const char *folder, const char *name)
{
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    return path && access(path, F_OK) == 0;
}

/* The user may name any folder from the top of Linux's source down to the architecture's. */
static const char *find_tree(struct arena *arena, const char *folder, const char *architecture)
{
    for (const char *below = "/tools/perf/pmu-events/arch/"; below;
         below = strchr(below + 1, '/')) {
        const char *tree = arena_printf(arena, "%s%s%s", folder, below, architecture);
        if (tree && holds(arena, tree, MAP_FILE))
            return tree;
    }
    return holds(arena, folder, MAP_FILE) ? folder : NULL;
}

int tables_check_folder(struct arena *arena, const char *folder,
                        const struct cpu_identity *identity)
{
    const char **names;
    size_t count;
    TRY(file_list(arena, folder, &names, &count));
    bool has_json = false;
    for (size_t i = 0; i < count; i++)
        has_json |= text_ends_with(names[i], ".json");
    if (has_json || find_tree(arena, folder, table_architecture(identity)))
        return 0;
    return error_set(ENOENT,
                     "%s has no event tables for %s; name Linux's source, or its folder "
                     "tools/perf/pmu-events",
                     folder, table_architecture(identity));
}

static int search_user_folders(struct arena *arena, const char *architecture, const char **tree)
{
    const char **folders;
    size_t count;
    TRY(data_folders(arena, &folders, &count));
    for (size_t i = 0; !*tree && i < count; i++) {
        if (access(folders[i], F_OK) < 0)
            continue;
        const char *inner = arena_printf(arena, "%s/tables", folders[i]);
        if (!inner)
            return error_no_memory();
        *tree = find_tree(arena, access(inner, F_OK) == 0 ? inner : folders[i], architecture);
    }
    return 0;
}

static int choose_in_tree(struct arena *arena, const struct cpu_identity *identity,
                          const char *name, struct tables *tables)
{
    const char *below = name && strchr(name, '/') ? strchr(name, '/') + 1 : NULL;
    if (!below || !holds(arena, tables->tree, below)) {
        const char *map = arena_printf(arena, "%s/" MAP_FILE, tables->tree);
        TRY(map ? table_map_find(arena, map, identity, &below) : error_no_memory());
    }
    if (below && !(tables->folder = arena_printf(arena, "%s/%s", tables->tree, below)))
        return error_no_memory();
    return 0;
}

/* One CPU's folder may still lie in its tree, whose standard entries it needs. */
static const char *tree_above(struct arena *arena, const char *folder)
{
    enum { MOST_LEVELS = 2 };
    for (int level = 0; folder && level < MOST_LEVELS; level++)
        if ((folder = arena_printf(arena, "%s/..", folder)) && holds(arena, folder, MAP_FILE))
            return folder;
    return NULL;
}

int tables_load(struct arena *arena, const char *folder, const struct cpu_identity *identity,
                const char *name, struct tables *tables)
{
    const char *architecture = table_architecture(identity);
    *tables = (struct tables){builtin_table_for(identity, name), .reader.arena = arena};
    if (folder)
        tables->tree = find_tree(arena, folder, architecture);
    else
        TRY(search_user_folders(arena, architecture, &tables->tree));
    if (tables->tree) {
        TRY(choose_in_tree(arena, identity, name, tables));
    } else if (folder) {
        tables->folder = folder;
        tables->tree = tree_above(arena, folder);
    }
    tables->reader.architecture = tables->tree;
    return tables->folder
               ? table_files_read(arena, tables->folder, &tables->unparsed, &tables->file_count)
               : 0;
}

void tables_release(struct tables *tables)
{
    json_reader_release(&tables->reader);
}

/* Whether a string of the file is a name like this. That is far quicker than parsing it. */
static bool has_string(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *quote = strchr(text, '"'), *next; quote; quote = next) {
        next = strchr(quote + 1, '"');
        if (next == quote + 1 + length && names_compare(quote + 1, length, name) == 0)
            return true;
    }
    return false;
}

/* A download that broke off may have lost the very name that is sought. */
static bool is_cut_short(char *text)
{
    return !text_ends_with(text_trim(text), "]") && *text_trim(text) != '{';
}

/* Parses the files that may have such a string; with NULL, all. */
static int parse_files(struct tables *tables, const char *string)
{
    for (size_t i = 0; i < tables->file_count; i++) {
        struct table_file *file = &tables->unparsed[i];
        if (!file->text || (string && !has_string(file->text, string) && !is_cut_short(file->text)))
            continue;
        TRY(table_add_json(&tables->reader, file->path, file->text, &tables->parsed));
        file->text = NULL;
    }
    return 0;
}

static int find_parsed(const struct tables *tables, struct arena *arena, const char *name,
                       struct table *found)
{
    for (size_t i = 0; i < tables->parsed.event_count; i++)
        if (names_alike(tables->parsed.events[i].name, name))
            TRY(ARENA_PUSH(arena, found->events, found->event_count, tables->parsed.events[i]));
    return 0;
}

/* A.B_C and A_B.C are alike, and yet may be two events. */
static void keep_one_spelling(struct table *found, const char *typed)
{
    const char *spelling = found->event_count ? found->events[0].name : NULL;
    for (size_t i = 0; i < found->event_count; i++)
        if (strcasecmp(found->events[i].name, typed) == 0)
            spelling = typed;
    size_t kept = 0;
    for (size_t i = 0; i < found->event_count; i++)
        if (strcasecmp(found->events[i].name, spelling) == 0)
            found->events[kept++] = found->events[i];
    found->event_count = kept;
}

int tables_find_event(struct tables *tables, struct arena *arena, const char *name,
                      struct table *found)
{
    *found = (struct table){0};
    TRY(parse_files(tables, name));
    TRY(find_parsed(tables, arena, name, found));
    if (!found->event_count && tables->builtin)
        TRY(builtin_table_find(arena, tables->builtin, name, found));
    keep_one_spelling(found, name);
    return 0;
}

int tables_list_events(struct tables *tables, struct arena *arena, struct table *all,
                       size_t *described)
{
    struct table builtin = {0};
    TRY(parse_files(tables, NULL));
    if (tables->builtin)
        TRY(builtin_table_find(arena, tables->builtin, NULL, &builtin));
    *described = tables->parsed.event_count;
    *all = (struct table){0};
    for (size_t i = 0; i < *described; i++)
        TRY(ARENA_PUSH(arena, all->events, all->event_count, tables->parsed.events[i]));
    for (size_t i = 0; i < builtin.event_count; i++) {
        size_t twin = 0;
        while (twin < *described && strcasecmp(all->events[twin].name, builtin.events[i].name) != 0)
            twin++;
        if (twin == *described)
            TRY(ARENA_PUSH(arena, all->events, all->event_count, builtin.events[i]));
    }
    return 0;
}

const char *table_metric_title(struct arena *arena, const struct table_metric *metric)
{
    const char *title =
        metric->pmus ? arena_printf(arena, "%s (%s)", metric->name, metric->pmus) : metric->name;
    return title && metric->unit ? arena_printf(arena, "%s [%s]", title, metric->unit) : title;
}

int tables_need_metrics(struct tables *tables)
{
    TRY(parse_files(tables, "MetricExpr"));
    return parse_files(tables, "ArchStdEvent");
}
