/* Kokkos' interface for tools: a region for each label of a kernel or of a profiling region. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base.h"

#define PREFIX "kokkos:"

enum { LONGEST_LABEL = 1000 };

/* Kokkos may load this library late, when there is no room left for PER_THREAD variables. */
static _Thread_local struct open_labels labels;

const struct open_labels *corewise_open_labels(void)
{
    return &labels;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct automatic_region *)a)->name,
                  ((const struct automatic_region *)b)->name);
}

static struct automatic_region *add_region(void **known, const char *name)
{
    struct automatic_region *region = malloc(sizeof *region + strlen(name) + 1);
    if (!region)
        return NULL;
    *region =
        (struct automatic_region){memcpy(region + 1, name, strlen(name) + 1), ORIGIN_KOKKOS, 0};
    if (tsearch(region, known, by_name))
        return region;
    free(region);
    return NULL;
}

/* Each thread has regions of its own, which needs no lock. The ledger joins them by name. */
static struct automatic_region *region_for(const char *label)
{
    static _Thread_local void *known;
    char name[sizeof PREFIX + LONGEST_LABEL] = PREFIX;
    strncat(name, label, LONGEST_LABEL);
    struct automatic_region **found =
        tfind(&(struct automatic_region){.name = name}, &known, by_name);
    return found ? *found : add_region(&known, name);
}

static void push(const char *label)
{
    if (labels.depth++ >= DEEPEST_LABEL)
        return;
    struct automatic_region *region = labels.regions[labels.depth - 1] = region_for(label);
    if (region)
        MARKERS->start(region, false);
}

static void pop(void)
{
    if (labels.depth && --labels.depth < DEEPEST_LABEL && labels.regions[labels.depth])
        MARKERS->stop(labels.regions[labels.depth]);
}

#define KERNEL(kind)                                                                               \
    void kokkosp_begin_parallel_##kind(const char *label, uint32_t device, uint64_t *id);          \
    void kokkosp_begin_parallel_##kind(const char *label, uint32_t device, uint64_t *id)           \
    {                                                                                              \
        *id = device;                                                                              \
        push(label);                                                                               \
    }                                                                                              \
    void kokkosp_end_parallel_##kind(uint64_t id);                                                 \
    void kokkosp_end_parallel_##kind(uint64_t id)                                                  \
    {                                                                                              \
        (void)id;                                                                                  \
        pop();                                                                                     \
    }

KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

void kokkosp_push_profile_region(const char *label);
void kokkosp_pop_profile_region(void);

void kokkosp_push_profile_region(const char *label)
{
    push(label);
}

void kokkosp_pop_profile_region(void)
{
    pop();
}
