#include "events/data_files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "data/builtin.h"
#include "events/names.h"
#include "support/error.h"
#include "support/file.h"

#define SUFFIX ".txt"

static bool has_suffix(const char *name)
{
    size_t length = strlen(name);
    return length > strlen(SUFFIX) && strcasecmp(name + length - strlen(SUFFIX), SUFFIX) == 0;
}

const struct data_file *data_file_named(const struct data_files *files, const char *name)
{
    for (size_t i = 0; i < files->count; i++)
        if (strcasecmp(files->items[i].name, name) == 0)
            return &files->items[i];
    return NULL;
}

int data_file_at(struct arena *arena, const char *path, struct data_file *file)
{
    const char *name = basename(path);
    size_t length = strlen(name) - (has_suffix(name) ? strlen(SUFFIX) : 0);
    *file = (struct data_file){arena_strndup(arena, name, length), path, NULL};
    return file->name ? 0 : error_no_memory();
}

static int add_folder(struct arena *arena, const char *folder, struct data_files *files)
{
    if (!folder)
        return error_no_memory();
    if (access(folder, F_OK) < 0)
        return 0;
    const char **names;
    size_t count;
    TRY(file_list(arena, folder, &names, &count));
    for (size_t i = 0; i < count; i++) {
        if (!has_suffix(names[i]))
            continue;
        struct data_file *file = ARENA_APPEND(arena, files->items, files->count);
        const char *path = arena_printf(arena, "%s/%s", folder, names[i]);
        if (!file || !path)
            return error_no_memory();
        TRY(data_file_at(arena, path, file));
    }
    return 0;
}

static int push_folder(struct arena *arena, const char *folder, const char ***folders,
                       size_t *count)
{
    return folder ? ARENA_PUSH(arena, *folders, *count, folder) : error_no_memory();
}

int data_folders(struct arena *arena, const char ***folders, size_t *count)
{
    *folders = NULL;
    *count = 0;
    const char *path = secure_getenv("COREWISE_PATH");
    while (path && *(path += strspn(path, ":"))) {
        size_t length = strcspn(path, ":");
        TRY(push_folder(arena, arena_strndup(arena, path, length), folders, count));
        path += length;
    }
    const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
    if (config && *config == '/')
        return push_folder(arena, arena_printf(arena, "%s/corewise", config), folders, count);
    if (home)
        return push_folder(arena, arena_printf(arena, "%s/.config/corewise", home), folders, count);
    return 0;
}

int data_files_add_kind(struct arena *arena, const char *kind, struct data_files *files)
{
    const char **folders;
    size_t count;
    TRY(data_folders(arena, &folders, &count));
    for (size_t i = 0; i < count; i++)
        TRY(add_folder(arena, arena_printf(arena, "%s/%s", folders[i], kind), files));
    for (const struct builtin_file *builtin = builtin_files; builtin->folder; builtin++) {
        if (strcmp(builtin->folder, kind) != 0)
            continue;
        struct data_file *file = ARENA_APPEND(arena, files->items, files->count);
        const char *path = arena_printf(arena, "%s/%s" SUFFIX, kind, builtin->name);
        if (!file || !path)
            return error_no_memory();
        *file = (struct data_file){builtin->name, path, builtin->text};
    }
    return 0;
}

int data_files_add_likwid(struct arena *arena, const char *architecture, struct data_files *files)
{
    const char *home = secure_getenv("HOME");
    if (!home || !architecture)
        return 0;
    return add_folder(arena, arena_printf(arena, "%s/.likwid/groups/%s", home, architecture),
                      files);
}

static const struct ancestor *ancestor_of(const struct lineage *lineage,
                                          const struct data_file *file)
{
    for (size_t i = 0; i < lineage->count; i++)
        if (lineage->files[i].file == file)
            return &lineage->files[i];
    return NULL;
}

int lineage_find(const struct lineage *lineage, const struct data_files *files, const char *name,
                 const struct data_file **file)
{
    struct suggestion suggestion = {.typed = name};
    bool circular = false;
    for (size_t i = 0; i < files->count; i++) {
        const struct data_file *candidate = &files->items[i];
        if (strcasecmp(candidate->name, name) != 0) {
            suggestion_offer(&suggestion, candidate->name);
            continue;
        }
        const struct ancestor *ancestor = ancestor_of(lineage, candidate);
        if (!ancestor || !ancestor->open) {
            *file = ancestor ? NULL : candidate;
            return 0;
        }
        circular = true;
    }
    if (circular)
        return error_set(ELOOP, "%s extends itself", name);
    return name_unknown("file to extend", &suggestion, NULL);
}
