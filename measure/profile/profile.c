#include "profile/profile.h"

#include "cli/message.h"
#include "profile/observer.h"

#define NO_RUN "system report compare verify doctor explain"

static struct profile_options options;

static const struct option_spec specs[] = {
    {.name = "profile",
     .offset = offsetof(struct profile_options, functions),
     .help = "also sample, and show the group's metrics for the hottest functions",
     .excludes = NO_RUN},
    {.name = "lines",
     .offset = offsetof(struct profile_options, lines),
     .help = "a profile with the hottest lines of source",
     .excludes = NO_RUN},
    {.name = "stacks",
     .offset = offsetof(struct profile_options, stacks),
     .help = "a profile with callers, and a flame graph for -o with .html, .svg or .folded",
     .excludes = NO_RUN},
    {0},
};

static void prepare(struct invocation *invocation)
{
    invocation->takes_stacks = options.stacks;
    if (!options.functions && !options.lines && !options.stacks)
        return;
    struct observer **last = &invocation->observers;
    while (*last)
        last = &(*last)->next;
    *last = profile_observer(&options);
}

const struct feature profile_feature = {
    .options = {"Profile", specs, &options, false},
    .prepare = prepare,
};
