#include "launch/companion.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/folders.h"
#include "support/error.h"

int companion_find(struct arena *arena, const char *name, const char **path)
{
    /* As seen from bin, from the build tree, and from the drop-in programs. */
    static const char *const folders[] = {("../" COMPANION_FOLDER), "../pin", "../measure",
                                          "../measure/auto", "../../../corewise"};
    char tool[PATH_MAX] = "", found[PATH_MAX];
    char *slash = readlink("/proc/self/exe", tool, sizeof tool - 1) > 0 ? strrchr(tool, '/') : NULL;
    if (!slash)
        return error_from_errno("cannot find %s without /proc/self/exe", name);
    *slash = '\0';
    for (size_t i = 0; i < LENGTH(folders); i++) {
        const char *candidate = arena_printf(arena, "%s/%s/%s", tool, folders[i], name);
        if (!candidate)
            return error_no_memory();
        if (realpath(candidate, found))
            return (*path = arena_strdup(arena, found)) ? 0 : error_no_memory();
    }
    return error_set(ENOENT, "%s/%s/%s is missing; install Corewise again, or move all of it", tool,
                     folders[0], name);
}
