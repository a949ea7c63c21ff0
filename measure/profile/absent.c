/* Takes the place of the profiler in a build without libdw. */
#include "cli/message.h"
#include "profile/observer.h"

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
