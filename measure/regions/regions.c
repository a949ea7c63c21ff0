#include "regions.h"

#include "cli/message.h"
#include "observer.h"

static bool wanted;

static const struct option_spec specs[] = {
    {.name = "marker",
     .letter = 'm',
     .kind = OPTION_FLAG,
     .help = "count the regions that the program marks",
     .excludes = "duration turn pid system paused delay control"},
    {0},
};

static void prepare(struct invocation *invocation)
{
    if (wanted && invocation->run.per_cpu && !invocation->run.interval_ns)
        say_note("--per-cpu has no effect: -m counts by thread, and names each thread's CPU");
    invocation->has_markers = wanted;
    if (wanted)
        invocation->observers = marker_observer(invocation->observers);
}

const struct feature regions_feature = {
    .options = {"Regions", specs, &wanted, false},
    .prepare = prepare,
};
