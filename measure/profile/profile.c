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

static bool is_asked(void)
{
    return options.functions || options.lines || options.stacks;
}

static void prepare(struct invocation *invocation)
{
    invocation->takes_stacks = options.stacks;
    if (is_asked())
        invocation_append_observer(invocation, profile_observer(&options));
}

void profile_if_possible(struct invocation *invocation)
{
    if (!is_asked() && profile_is_possible())
        invocation_append_observer(invocation, profile_observer(&options));
}

const struct feature profile_feature = {
    .options = {"Profile", specs, &options, false},
    .prepare = prepare,
};
