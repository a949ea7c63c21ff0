#include "site_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folders.h"
#include "objects.h"

static char first_failure[PATH_MAX];

/* To open that while the loader is binding it would crash. A copy of it may lie anywhere. */
static bool is_own_file(const char *path)
{
    struct stat own, other;
    return stat(own_object()->l_name, &own) == 0 && stat(path, &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static void *open_unless_ours(const char *path)
{
    char file[PATH_MAX];
    if (!realpath(path, file) || is_own_file(path) || is_folder_of_layer(file, strrchr(file, '/')))
        return NULL;
    void *library = dlopen(path, RTLD_LAZY);
    if (!library && !*first_failure)
        snprintf(first_failure, sizeof first_failure, "%s (%s)", path, dlerror());
    return library;
}

const char *site_library_failure(void)
{
    return *first_failure ? first_failure : NULL;
}

/* Those of RPATH, LD_LIBRARY_PATH, RUNPATH and the system, in the loader's order. To be freed. */
static Dl_serinfo *folders_of(const struct link_map *client)
{
    Dl_serinfo size;
    Dl_serinfo *list =
        dlinfo((void *)client, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(size.dls_size) : NULL;
    if (!list)
        return NULL;
    *list = size;
    if (dlinfo((void *)client, RTLD_DI_SERINFO, list) != 0)
        list->dls_cnt = 0;
    return list;
}

static bool path_in(const Dl_serinfo *list, unsigned index, const char *soname, char path[PATH_MAX])
{
    const Dl_serpath *folders = list->dls_serpath;
    return snprintf(path, PATH_MAX, "%s/%s", folders[index].dls_name, soname) < PATH_MAX;
}

static void *search_folders(const struct link_map *client, const char *soname)
{
    Dl_serinfo *list = folders_of(client);
    void *library = NULL;
    char path[PATH_MAX];
    for (unsigned i = 0; list && !library && i < list->dls_cnt; i++)
        if (path_in(list, i, soname, path))
            library = open_unless_ours(path);
    free(list);
    return library;
}

static bool is_on_library_path(const char *file)
{
    for (const char *entry = getenv("LD_LIBRARY_PATH"), *end; entry;
         entry = *end ? end + 1 : NULL) {
        end = strchrnul(entry, ':');
        if (is_folder_of(entry, end, file))
            return true;
    }
    return false;
}

static bool is_repeated(const Dl_serpath *folders, unsigned index)
{
    for (unsigned i = 0; i < index; i++)
        if (strcmp(folders[i].dls_name, folders[index].dls_name) == 0)
            return true;
    return false;
}

/* The loader does not say where a folder is from, but lists each of LD_LIBRARY_PATH only once. */
bool names_our_folder(const struct link_map *client)
{
    const char *soname = object_soname(own_object());
    Dl_serinfo *list = folders_of(client);
    bool names_it = false;
    char path[PATH_MAX];
    for (unsigned i = 0; list && !names_it && i < list->dls_cnt; i++)
        if (path_in(list, i, soname, path) && is_own_file(path))
            names_it = !is_on_library_path(path) || is_repeated(list->dls_serpath, i);
    free(list);
    return names_it;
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
    void *library = search_folders(client, soname);
    return library ? library : search_file("/etc/ld.so.cache", '\0', soname);
}

struct page_rights {
    uintptr_t address;
    int protection;
};

/* The loader makes the whole pages of that segment read-only once it has bound the object. */
static int note_if_read_only(struct dl_phdr_info *object, size_t size, void *page)
{
    struct page_rights *rights = page;
    uintptr_t mask = -(uintptr_t)getpagesize();
    (void)size;
    for (const Elf64_Phdr *it = object->dlpi_phdr; it < object->dlpi_phdr + object->dlpi_phnum;
         it++) {
        uintptr_t start = object->dlpi_addr + it->p_vaddr;
        if (it->p_type == PT_GNU_RELRO && rights->address >= (start & mask) &&
            rights->address < ((start + it->p_memsz) & mask))
            rights->protection = PROT_READ;
    }
    return 0;
}

static bool rebind(void **slot, void *target)
{
    size_t size = (size_t)getpagesize();
    char *page = (char *)slot - (uintptr_t)slot % size;
    struct page_rights rights = {(uintptr_t)page, PROT_READ | PROT_WRITE};
    dl_iterate_phdr(note_if_read_only, &rights);
    if (mprotect(page, size, PROT_READ | PROT_WRITE) < 0)
        return false;
    *slot = target;
    return mprotect(page, size, rights.protection) == 0;
}

/*
 * The loader binds those calls to our functions of the same names. RTLD_DEEPBIND would prevent
 * that, but would also lead past the program's malloc, and sanitizers refuse it.
 */
void *open_site_library_apart(void)
{
    const struct link_map *own = own_object(), *program = _r_debug.r_map, *client = program;
    if (!own || !program)
        return NULL;
    while (client && !object_needs(client, object_soname(own)))
        client = client->l_next;
    void *library = open_site_library(client ? client : program, object_soname(own));
    /* A lone copy of ours would borrow from us in turn. */
    if (library && object_needs(library, "libcorewise.so.1"))
        return NULL;
    void **slot, *target;
    for (size_t position = 0;
         library && (slot = next_own_call(library, "PAPI_", &position, &target));)
        if (!rebind(slot, target))
            return NULL;
    return library;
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
