#include "folders.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

bool is_folder_of(const char *entry, const char *end, const char *file)
{
    while (end > entry && end[-1] == '/')
        end--;
    while (entry < end && *entry == *file)
        entry++, file++;
    if (entry < end || *file++ != '/')
        return false;
    while (*file && *file != '/')
        file++;
    return !*file;
}

/* An empty entry stands for the working folder, which is no installation's. */
static bool find_file(const char *entry, const char *end, const char *file, char path[PATH_MAX])
{
    return entry < end &&
           snprintf(path, PATH_MAX, "%.*s/%s", (int)(end - entry), entry, file) < PATH_MAX &&
           access(path, F_OK) == 0;
}

bool is_folder_of_layer(const char *entry, const char *end)
{
    char path[PATH_MAX];
    return find_file(entry, end, "liblikwid-5.3.so", path) ||
           find_file(entry, end, "../lib/liblikwid-5.3.so", path);
}

bool remove_folders(char *list, folder_filter *is_unwanted, const char *context)
{
    char *kept = list;
    bool had_any = false;
    for (char *entry = list, *end, separator = ':'; separator; entry = end + 1) {
        for (end = entry; *end && *end != ':';)
            end++;
        separator = *end;
        if (is_unwanted(entry, end, context))
            had_any = true;
        else
            while (entry <= end)
                *kept++ = *entry++;
    }
    kept[kept > list ? -1 : 0] = '\0';
    return had_any;
}

static bool is_privileged(const char *program)
{
    struct stat file;
    return access(program, X_OK) == 0 && stat(program, &file) == 0 &&
           (file.st_mode & (S_ISUID | S_ISGID) ||
            getxattr(program, "security.capability", NULL, 0) > 0);
}

/* Debian's libraries lie one level deeper. */
bool has_daemon_beside(const char *entry, const char *end)
{
    char path[PATH_MAX];
    return (find_file(entry, end, "../sbin/likwid-accessD", path) ||
            find_file(entry, end, "../../sbin/likwid-accessD", path)) &&
           is_privileged(path);
}
