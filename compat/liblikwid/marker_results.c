/* perfmon's view of the marker file that was read last. */
#include <math.h>

#include "event_sets.h"
#include "likwid.h"
#include "marker_file.h"

static struct marker_file file;

void perfmon_destroyMarkerResults(void)
{
    LOCK_LAYER();
    arena_release(&file.arena);
    file = (struct marker_file){0};
}

int perfmon_readMarkerFile(const char *path)
{
    if (!path)
        return -EINVAL;
    LOCK_LAYER();
    perfmon_destroyMarkerResults();
    int status = reported("read the markers' results", marker_file_read(&file, path));
    if (status < 0)
        perfmon_destroyMarkerResults();
    return status < 0 ? status : (int)file.region_count;
}

static const struct marked_region *region_at(int region)
{
    return (size_t)region < file.region_count ? &file.regions[region] : NULL;
}

static const struct thread_counts *thread_at(int region, int thread)
{
    const struct marked_region *found = region_at(region);
    return found && (size_t)thread < found->thread_count ? &found->threads[thread] : NULL;
}

int perfmon_getNumberOfRegions(void)
{
    LOCK_LAYER();
    return (int)file.region_count;
}

char *perfmon_getTagOfRegion(int region)
{
    LOCK_LAYER();
    return region_at(region) ? region_at(region)->tag : NULL;
}

int perfmon_getGroupOfRegion(int region)
{
    LOCK_LAYER();
    return region_at(region) ? region_at(region)->group : -EINVAL;
}

int perfmon_getThreadsOfRegion(int region)
{
    LOCK_LAYER();
    return region_at(region) ? (int)region_at(region)->thread_count : -EINVAL;
}

int perfmon_getEventsOfRegion(int region)
{
    LOCK_LAYER();
    if (!region_at(region))
        return -EINVAL;
    return thread_at(region, 0) ? (int)thread_at(region, 0)->event_count : 0;
}

int perfmon_getMetricsOfRegion(int region)
{
    LOCK_LAYER();
    return region_at(region) ? perfmon_getNumberOfMetrics(region_at(region)->group) : -EINVAL;
}

int perfmon_getCpulistOfRegion(int region, int capacity, int *cpus)
{
    LOCK_LAYER();
    if (!region_at(region) || !cpus)
        return -EINVAL;
    int count = 0;
    for (; count < capacity && thread_at(region, count); count++)
        cpus[count] = thread_at(region, count)->cpu;
    return count;
}

int perfmon_getCountOfRegion(int region, int thread)
{
    LOCK_LAYER();
    return thread_at(region, thread) ? thread_at(region, thread)->calls : -EINVAL;
}

double perfmon_getTimeOfRegion(int region, int thread)
{
    LOCK_LAYER();
    return thread_at(region, thread) ? thread_at(region, thread)->seconds : NAN;
}

double perfmon_getResultOfRegionThread(int region, int event, int thread)
{
    LOCK_LAYER();
    return thread_event(thread_at(region, thread), event);
}

double perfmon_getMetricOfRegionThread(int region, int metric, int thread)
{
    LOCK_LAYER();
    return thread_metric(thread_at(region, thread),
                         event_set_group(perfmon_getGroupOfRegion(region)), metric);
}
