/* Which of LIKWID's releases this library stands in for, and the GPU markers that it has. */
#include "layer.h"
#include "likwid.h"

int likwid_getMajorVersion(void)
{
    return 5;
}

int likwid_getMinorVersion(void)
{
    return COREWISE_LIKWID_MINOR;
}

int likwid_getBugfixVersion(void)
{
    return 0;
}

int likwid_getNvidiaSupport(void)
{
    return 0;
}

int likwid_getRocmSupport(void)
{
    return 0;
}

int likwid_getSysFeaturesSupport(void)
{
    return 0;
}

int likwid_getMaxSupportedThreads(void)
{
    return get_configuration()->maxNumThreads;
}

int likwid_getMaxSupportedSockets(void)
{
    return get_configuration()->maxNumNodes;
}

/*
 * A program that was built with GPU markers must still run. They do nothing, as LIKWID's do when no
 * tool measures. LIKWID.jl takes likwid_gpuMarkerInit for a sign of GPU support, but it loads 5.3.
 */
static void start_gpu_markers(void)
{
    warn_user("GPU regions are not measured; use the site's own LIKWID for them");
}

static int ignore_gpu_marker(void)
{
    return -EFAULT;
}

static void get_gpu_region(const char *tag, int *gpu_count, int *event_count)
{
    (void)tag;
    if (gpu_count)
        *gpu_count = 0;
    if (event_count)
        *event_count = 0;
}

#define EXPORT_AS(name, function)                                                                  \
    __typeof__(function)(name) __attribute__((alias(#function), visibility("default")))
#define EXPORT_GPU_MARKERS(prefix)                                                                 \
    EXPORT_AS(prefix##Init, start_gpu_markers);                                                    \
    EXPORT_AS(prefix##ThreadInit, ignore_gpu_marker);                                              \
    EXPORT_AS(prefix##RegisterRegion, ignore_gpu_marker);                                          \
    EXPORT_AS(prefix##StartRegion, ignore_gpu_marker);                                             \
    EXPORT_AS(prefix##StopRegion, ignore_gpu_marker);                                              \
    EXPORT_AS(prefix##ResetRegion, ignore_gpu_marker);                                             \
    EXPORT_AS(prefix##GetRegion, get_gpu_region);                                                  \
    EXPORT_AS(prefix##NextGroup, ignore_gpu_marker);                                               \
    EXPORT_AS(prefix##WriteFile, ignore_gpu_marker);                                               \
    EXPORT_AS(prefix##Close, ignore_gpu_marker)

#if COREWISE_LIKWID_MINOR < 3
EXPORT_GPU_MARKERS(likwid_gpuMarker);
#else
EXPORT_GPU_MARKERS(nvmon_marker);
EXPORT_GPU_MARKERS(rocmon_marker);
#endif
