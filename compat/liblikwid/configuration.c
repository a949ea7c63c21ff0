/* LIKWID's configuration, of which only the path of the groups can be changed. */
#include <stdlib.h>
#include <sys/stat.h>

#include "group_folders.h"
#include "layer.h"
#include "likwid.h"

static struct arena memory;
static Likwid_Configuration configuration = {.daemonMode = ACCESSMODE_PERF};

/* Clients size arrays by the limits, so they are the kernel's and not this machine's counts. */
int init_configuration(void)
{
    enum { MOST_CPUS = 8192, MOST_NODES = 1024 };
    LOCK_LAYER();
    if (!configuration.maxNumThreads)
        configuration.groupPath = (char *)configured_group_path(&memory);
    configuration.maxNumThreads = MOST_CPUS;
    configuration.maxNumNodes = MOST_NODES;
    return 0;
}

int destroy_configuration(void)
{
    LOCK_LAYER();
    arena_release(&memory);
    configuration.groupPath = (char *)configured_group_path(&memory);
    return 0;
}

Configuration_t get_configuration(void)
{
    init_configuration();
    return &configuration;
}

static int set_group_path(const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        return error_set(ENOTDIR, "%s is not a folder", path ? path : "NULL");
    char *copy = arena_strdup(&memory, path);
    if (!copy)
        return error_no_memory();
    get_configuration()->groupPath = copy;
    return 0;
}

int config_setGroupPath(const char *path)
{
    LOCK_LAYER();
    return reported("set the path of the groups", set_group_path(path));
}

void perfmon_setVerbosity(int level)
{
    (void)level;
}
