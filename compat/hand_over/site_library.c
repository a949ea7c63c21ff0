#include "site_library.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "objects.h"

/* To open that while the loader is binding it would crash. A copy of it may lie anywhere. */
static bool is_own_file(const char *path)
{
    struct stat own, other;
    return stat(own_object()->l_name, &own) == 0 && stat(path, &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static void *open_unless_ours(const char *path)
{
    char folder[PATH_MAX], sibling[PATH_MAX + 32];
    if (!realpath(path, folder) || is_own_file(path))
        return NULL;
    snprintf(sibling, sizeof sibling, "%s/liblikwid-5.3.so", dirname(folder));
    return access(sibling, F_OK) == 0 ? NULL : dlopen(path, RTLD_LAZY);
}

/*
 * Those of RPATH, LD_LIBRARY_PATH, RUNPATH and the system, in the loader's order. A client that is
 * led to us a second time was built for us, and would get ours without the layer too.
 */
static void *search_folders(const struct link_map *client, const char *soname, bool *wants_ours)
{
    Dl_serinfo size;
    Dl_serinfo *list =
        dlinfo((void *)client, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(size.dls_size) : NULL;
    if (!list)
        return NULL;
    *list = size;
    void *library = NULL;
    char path[PATH_MAX];
    unsigned ways_to_us = 0;
    if (dlinfo((void *)client, RTLD_DI_SERINFO, list) == 0)
        for (const Dl_serpath *folder = list->dls_serpath, *end = folder + list->dls_cnt;
             !library && !*wants_ours && folder < end; folder++)
            if (snprintf(path, sizeof path, "%s/%s", folder->dls_name, soname) < PATH_MAX) {
                library = open_unless_ours(path);
                *wants_ours = is_own_file(path) && ++ways_to_us > 1;
            }
    free(list);
    return library;
}

/* Searches a file whose records, each ended by `end`, may close with a library's path. */
static void *search_file(const char *name, char end, const char *soname)
{
    FILE *file = fopen(name, "re");
    char *record = NULL;
    size_t room = 0;
    void *library = NULL;
    for (ssize_t length; file && !library && (length = getdelim(&record, &room, end, file)) > 0;) {
        record[length - 1] = '\0';
        const char *path = strchr(record, '/');
        if (path && after_prefix(strrchr(path, '/') + 1, soname))
            library = open_unless_ours(path);
    }
    free(record);
    if (file)
        fclose(file);
    return library;
}

void *open_site_library(const struct link_map *client, const char *soname)
{
    bool wants_ours = false;
    void *library = search_folders(client, soname, &wants_ours);
    return library || wants_ours ? library : search_file("/etc/ld.so.cache", '\0', soname);
}

/* That tool has its process id in the name of the result file. */
void *open_perfctr_library(void)
{
    const char *results = secure_getenv("LIKWID_FILEPATH");
    const char *digits = results ? after_prefix(results, "/tmp/likwid_") : NULL;
    if (!digits)
        return NULL;
    char maps[64];
    snprintf(maps, sizeof maps, "/proc/%ld/maps", strtol(digits, NULL, 10));
    return search_file(maps, '\n', "liblikwid.so");
}
