#include "base.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "auto/library_path.h"
#include "support/macros.h"

static void skip_start(struct automatic_region *region, bool is_resumed)
{
    (void)region, (void)is_resumed;
}

static void skip_stop(struct automatic_region *region)
{
    (void)region;
}

static void skip_team(struct automatic_region *region, uint64_t start_tick, unsigned size)
{
    (void)region, (void)start_tick, (void)size;
}

static unsigned skip_unmarked(struct automatic_region *region, unsigned calls)
{
    (void)region, (void)calls;
    return 0;
}

static void skip_obstacle(enum obstacle obstacle, const char *culprit)
{
    (void)obstacle, (void)culprit;
}

static const struct adapter_calls no_calls = {skip_start, skip_stop, skip_team, skip_unmarked,
                                              skip_obstacle};
const struct adapter_calls *corewise_adapter_calls = &no_calls;

adapter_calls_setter corewise_set_adapter_calls;

void corewise_set_adapter_calls(const struct adapter_calls *calls)
{
    __atomic_store_n(&corewise_adapter_calls, calls, __ATOMIC_RELEASE);
}

/*
 * It is not linked, so that its own libraries stay out of the program's look-up of symbols. A
 * program with markers has it already.
 */
__attribute__((constructor)) static void load_library(void)
{
    /* As installed, and in the build tree. */
    static const char *const folders[] = {LIBRARY_FOLDER, "../../common"};
    int saved_errno = errno;
    Dl_info own;
    void *library = dlopen(LIBRARY_NAME, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; !library && i < LENGTH(folders) && dladdr(&no_calls, &own); i++) {
        char path[PATH_MAX];
        int length = *folders[i] == '/' ? 0 : (int)(basename(own.dli_fname) - own.dli_fname);
        snprintf(path, sizeof path, "%.*s%s/" LIBRARY_NAME, length, own.dli_fname, folders[i]);
        library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
    dlerror();
    errno = saved_errno;
}
