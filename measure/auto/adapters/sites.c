#include "sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/macros.h"

enum { BUCKET_COUNT = 1021 };

static struct code_file *files;

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static bool is_same(const struct code_file *file, struct loaded_file loaded)
{
    return file->loaded.base == loaded.base &&
           strcmp(file->path, loaded.path ? loaded.path : "") == 0;
}

static struct code_file *file_for(struct loaded_file loaded)
{
    struct code_file *first = __atomic_load_n(&files, __ATOMIC_ACQUIRE), *file;
    for (file = first; file; file = file->next)
        if (!LOAD(file->is_unloaded) && is_same(file, loaded))
            return file;
    const char *path = loaded.path ? loaded.path : "";
    file = allocate(sizeof *file + strlen(path) + 1);
    file->loaded = loaded;
    file->loaded.path = memcpy(file->path, path, strlen(path) + 1);
    file->next = first;
    while (!__atomic_compare_exchange_n(&files, &file->next, file, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    return file;
}

/* Another library may come to lie at the same addresses. */
EXPORTED int dlclose(void *handle)
{
    static int (*real)(void *);
    if (!LOAD(real))
        STORE(real, (int (*)(void *))dlsym(RTLD_NEXT, "dlclose"));
    int result = LOAD(real)(handle);
    for (struct code_file *it = __atomic_load_n(&files, __ATOMIC_ACQUIRE); it; it = it->next)
        if (!is_same(it, loaded_file_at(it->loaded.dynamic)))
            STORE(it->is_unloaded, true);
    return result;
}

static struct code_site *site_new(const void *address)
{
    char path[PATH_MAX], name[PATH_MAX + 32];
    struct loaded_file loaded = loaded_file_at(address);
    const char *given = !loaded.path ? "" : *loaded.path ? loaded.path : "/proc/self/exe";
    snprintf(name, sizeof name, OPENMP_SITE_FORMAT, (unsigned long)address - loaded.base,
             realpath(given, path) ? path : given);
    struct code_site *site = allocate(sizeof *site + strlen(name) + 1);
    site->address = address;
    site->file = file_for(loaded);
    site->region =
        (struct automatic_region){memcpy(site->name, name, strlen(name) + 1), ORIGIN_OPENMP, 0};
    return site;
}

/* Two threads may each add a site at once. Both have the same name, and so are one region. */
struct code_site *site_at(const void *address)
{
    static struct code_site *buckets[BUCKET_COUNT];
    struct code_site **bucket = &buckets[(uintptr_t)address % BUCKET_COUNT];
    struct code_site *first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    for (struct code_site *site = first; site; site = site->next)
        if (site->address == address && !LOAD(site->file->is_unloaded))
            return site;
    int saved_errno = errno;
    struct code_site *site = site_new(address);
    errno = saved_errno;
    site->next = first;
    while (!__atomic_compare_exchange_n(bucket, &site->next, site, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    return site;
}
