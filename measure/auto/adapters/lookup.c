#include "lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_NOT_FOUND = 127 };

/* In the library and in those that it needs. */
static void *find_from(const char *library, const char *name)
{
    void *handle = *library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? dlsym(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    return found && strcmp(file_at(found), file_at((void *)find_from)) != 0 ? found : NULL;
}

wrapped *lookup_slowly(const char *name, const void *caller)
{
    int saved_errno = errno;
    Dl_info info;
    struct link_map *library = NULL;
    void *found = dlsym(RTLD_NEXT, name);
    if (!found && dladdr1(caller, &info, (void **)&library, RTLD_DL_LINKMAP))
        found = find_from(library->l_name, name);
    /* A call that the compiler turned into a jump does not tell where it came from. */
    for (library = _r_debug.r_map; !found && library; library = library->l_next)
        found = find_from(library->l_name, name);
    if (!found) {
        dprintf(STDERR_FILENO,
                "corewise: the program calls %s, which none of its libraries has; choose other "
                "adapters, as in --auto=omp\n",
                name);
        _exit(EXIT_NOT_FOUND);
    }
    /* We keep the address, so its library must stay. */
    if (dladdr(found, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    dlerror();
    errno = saved_errno;
    return (wrapped *)found;
}

const char *file_at(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) && info.dli_fname ? basename(info.dli_fname) : "";
}
