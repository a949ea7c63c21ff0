#include "profile/libdw.h"

#include <dlfcn.h>

#include "support/error.h"

#define LIBRARY "libdw.so.1"

struct libdw libdw;

int libdw_load(void)
{
    static void *library;
    if (library)
        return 0;
    void *opened = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!opened)
        return error_set(ENOENT,
                         "naming functions needs " LIBRARY ", from the package libdw1 or "
                         "elfutils-libs (%s)",
                         dlerror());
#define FIND(name)                                                                                 \
    if (!(libdw.name = (__typeof__(libdw.name))dlsym(opened, #name)))                              \
        return error_set(ENOENT, LIBRARY " is too old, as it lacks %s", #name);
    LIBDW_FUNCTIONS(FIND)
    libdw.elf_version(EV_CURRENT);
    library = opened;
    return 0;
}
