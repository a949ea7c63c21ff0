/* Takes the place of the profiler in a build without libdw. */
#include "cli/message.h"
#include "profile/observer.h"
#include "profile/source_place.h"

static int refuse(struct observer *self, struct progress *progress)
{
    (void)self, (void)progress;
    return error_set(ENOTSUP, "this Corewise was built without libdw, which a profile needs; "
                              "install libdw-dev or elfutils-devel and build it in a new folder");
}

struct observer *profile_observer(const struct profile_options *options)
{
    static struct observer observer = {.planned = refuse};
    (void)options;
    return &observer;
}

bool profile_is_possible(void)
{
    return false;
}

struct source_place source_place_at(const char *path, uint64_t address)
{
    (void)path, (void)address;
    return (struct source_place){0};
}
