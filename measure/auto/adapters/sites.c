#include "sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKET_COUNT = 1021 };

static struct code_site *site_new(const void *address)
{
    char path[PATH_MAX], name[PATH_MAX + 32];
    Dl_info info;
    struct link_map *file = NULL;
    dladdr1(address, &info, (void **)&file, RTLD_DL_LINKMAP);
    const char *given = !file ? "" : *file->l_name ? file->l_name : "/proc/self/exe";
    snprintf(name, sizeof name, OPENMP_SITE_FORMAT,
             (unsigned long)address - (file ? file->l_addr : 0),
             realpath(given, path) ? path : given);
    struct code_site *site = calloc(1, sizeof *site + strlen(name) + 1);
    if (!site)
        abort();
    site->address = address;
    site->region =
        (struct automatic_region){memcpy(site->name, name, strlen(name)), ORIGIN_OPENMP, 0};
    return site;
}

/* Two threads may each add a site at once. Both have the same name, and so are one region. */
struct code_site *site_at(const void *address)
{
    static struct code_site *buckets[BUCKET_COUNT];
    struct code_site **bucket = &buckets[(uintptr_t)address % BUCKET_COUNT];
    struct code_site *first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    for (struct code_site *site = first; site; site = site->next)
        if (site->address == address)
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
