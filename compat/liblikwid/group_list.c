/* The groups known on this machine, as three lists that the caller gives back. */
#include <stdlib.h>

#include <corewise/counters.h>

#include "layer.h"
#include "likwid.h"

enum { NAMES, SUMMARIES, DESCRIPTIONS, LIST_COUNT };

struct group_lists {
    char **lists[LIST_COUNT];
    int count;
};

static int add_group(const struct cw_name *group, void *context)
{
    struct group_lists *listing = context;
    const char *texts[LIST_COUNT] = {group->name, group->summary, group->description};
    for (int i = 0; i < LIST_COUNT; i++) {
        char **longer = reallocarray(listing->lists[i], (size_t)listing->count + 1, sizeof *longer);
        if (!longer)
            return -ENOMEM;
        listing->lists[i] = longer;
    }
    bool is_whole = true;
    for (int i = 0; i < LIST_COUNT; i++)
        is_whole &= (listing->lists[i][listing->count] = strdup(texts[i])) != NULL;
    listing->count++;
    return is_whole ? 0 : -ENOMEM;
}

int perfmon_getGroups(char ***names, char ***summaries, char ***descriptions)
{
    if (!names || !summaries || !descriptions)
        return -EINVAL;
    struct group_lists listing = {0};
    int status = from_library(cw_counters_list(CW_NAME_GROUP, add_group, &listing));
    if (status < 0) {
        perfmon_returnGroups(listing.count, listing.lists[NAMES], listing.lists[SUMMARIES],
                             listing.lists[DESCRIPTIONS]);
        listing = (struct group_lists){.count = reported("list the groups", status)};
    }
    *names = listing.lists[NAMES];
    *summaries = listing.lists[SUMMARIES];
    *descriptions = listing.lists[DESCRIPTIONS];
    return listing.count;
}

static void free_list(char **list, int count)
{
    for (int i = 0; list && i < count; i++)
        free(list[i]);
    free(list);
}

void perfmon_returnGroups(int count, char **names, char **summaries, char **descriptions)
{
    free_list(names, count);
    free_list(summaries, count);
    free_list(descriptions, count);
}
