#include "placement/runtime.h"

#include <stdbool.h>
#include <string.h>

#include "support/macros.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const *const names[] = {
    [RUNTIME_OPENMP] = NAMES("libgomp", "libomp", "libiomp5"),
    [RUNTIME_POOL] = NAMES("libtbb", "libopenblas", "libopenblasp", "libopenblas64",
                           "libscipy_openblas", "libscipy_openblas64", "libblas"),
    [RUNTIME_HELPER] = NAMES(
        /* MPI and its launchers */
        "libmpi", "libmpich", "libopen-pal", "libopen-rte", "libprrte", "libpmix", "libpmi",
        "libpmi2", "libevent", "mca", "libmca", "libhcoll",
        /* Networks; libfabric's providers are lib*-fi.so */
        "libucs", "libucp", "libuct", "libucc", "libfabric", "libpsm2", "libpsm", "libibverbs",
        "librdmacm",
        /* GPUs */
        "libcuda", "libcudart", "libcupti", "libnvidia", "libnccl", "libhsa-runtime64",
        "libamdhip64", "libze"),
    [RUNTIME_OBSERVER] = NAMES("libcorewise", "liblikwid", "libpapi", "libhwloc", "libnuma"),
};

static const struct {
    const char *name;
    const char *const *libraries;
} managed_runtimes[] = {
    {"Java", NAMES("libjli", "libjvm", "libj9thr29")},
    {"Go", NAMES("libgo")},
    {"Node", NAMES("libnode")},
    {".NET", NAMES("libcoreclr", "libmonosgen")},
};

/*
 * A name matches a file that goes on with '.', '-' or '_', since Python's wheels add a hash.
 * This runs for each new thread, and calls of strncmp() would cost more than the few letters do.
 */
static bool is_among(const char *file, const char *const *libraries)
{
    for (; *file && *libraries; libraries++) {
        const char *name = *libraries, *rest = file;
        while (*name && *name == *rest)
            name++, rest++;
        if (!*name && *rest && strchr(".-_", *rest))
            return true;
    }
    return false;
}

enum runtime runtime_of_library(const char *path)
{
    const char *file = basename(path);
    for (enum runtime runtime = RUNTIME_OPENMP; runtime < LENGTH(names); runtime++)
        if (is_among(file, names[runtime]))
            return runtime;
    return strstr(file, "-fi.so") ? RUNTIME_HELPER : RUNTIME_UNKNOWN;
}

const char *runtime_managed_by(const char *path)
{
    for (size_t i = 0; i < LENGTH(managed_runtimes); i++)
        if (is_among(basename(path), managed_runtimes[i].libraries))
            return managed_runtimes[i].name;
    return NULL;
}
