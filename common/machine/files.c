/* The kernel's files: the real ones for this machine, the stored copies for a saved one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/machine.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

enum { FILE_LIMIT = 1 << 20 };

static int not_saved(const char *path)
{
    return error_set(ENOENT, "the saved machine has no copy of %s", path);
}

int machine_read_file(const struct cw_machine *machine, struct arena *arena, const char *path,
                      char **text)
{
    if (machine->live) {
        TRY(file_read_text(arena, path, FILE_LIMIT, text));
        if (text_ends_with(*text, "\n"))
            (*text)[strlen(*text) - 1] = '\0';
        return 0;
    }
    const struct saved_file *file = machine->files;
    for (size_t count = machine->file_count; count;) {
        const struct saved_file *middle = &file[count / 2];
        int order = strverscmp(path, middle->path);
        if (order == 0)
            return (*text = arena_strdup(arena, middle->text)) ? 0 : error_no_memory();
        file = order > 0 ? middle + 1 : file;
        count = order > 0 ? (count - 1) / 2 : count / 2;
    }
    return not_saved(path);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

int machine_list_folder(const struct cw_machine *machine, struct arena *arena, const char *path,
                        const char ***names, size_t *count)
{
    if (machine->live)
        return file_list(arena, path, names, count);
    size_t length = strlen(path) - text_ends_with(path, "/");
    *names = NULL;
    *count = 0;
    for (size_t i = 0; i < machine->file_count; i++) {
        const char *stored = machine->files[i].path;
        if (strncmp(stored, path, length) != 0 || stored[length] != '/')
            continue;
        const char *rest = stored + length + 1, *last = *count ? (*names)[*count - 1] : "";
        size_t name_length = strcspn(rest, "/");
        if (strlen(last) == name_length && strncmp(last, rest, name_length) == 0)
            continue;
        const char **name = ARENA_APPEND(arena, *names, *count);
        if (!name || !(*name = arena_strndup(arena, rest, name_length)))
            return error_no_memory();
    }
    if (!*count)
        return not_saved(path);
    qsort(*names, *count, sizeof **names, compare_names);
    return 0;
}

bool machine_free_bytes(const struct cw_machine *machine, const struct memory_node *node,
                        uint64_t *bytes)
{
    static const char label[] = "MemFree:";
    struct arena arena = {0};
    char path[64], *text;
    snprintf(path, sizeof path, "/sys/devices/system/node/node%u/meminfo", node->os_index);
    bool known = machine_read_file(machine, &arena, path, &text) == 0 && strstr(text, label);
    *bytes = known ? text_number_after(text, label) << 10 : 0;
    arena_release(&arena);
    return known;
}
