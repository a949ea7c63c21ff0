#include "advise/advise.h"

#include "analysis/symptoms.h"
#include "auto/auto.h"
#include "cli/message.h"
#include "profile/profile.h"
#include "regions/observer.h"
#include "roofline/roofline.h"

static bool asked;

static const struct option_spec specs[] = {
    {.name = "advise",
     .help = "say where the time went, and what to change",
     .excludes =
         "group metric marker repeat scaling totals separate duration turn pid system paused delay "
         "control timeline report compare verify doctor"},
    {0},
};

static int planned(struct observer *self, struct progress *progress)
{
    (void)self;
    progress->run->is_advised = true;
    return 0;
}

/* The ceilings take a second or two, so only a run that needs them gets them, and no rank. */
static int ended(struct observer *self, struct progress *progress)
{
    (void)self;
    struct run *run = progress->run;
    if (run->rank >= 0 || run->ceiling_count || run->exit_status)
        return 0;
    struct symptoms symptoms;
    TRY(symptoms_gather(&progress->result->arena, run, &symptoms));
    return is_memory_bound(&symptoms) && symptom(&symptoms, "dram_bytes") >= 0
               ? roofline_add_ceilings(progress)
               : 0;
}

/* The regions get a group of their own, which the profile must not see, so they come after it. */
static void prepare(struct invocation *invocation)
{
    static const char *group = "ADVICE";
    static struct observer adviser = {.planned = planned, .ended = ended};
    if (!asked)
        return;
    invocation->run.groups = (struct texts){&group, 1};
    invocation->placement.audit = true;
    invocation->announced = true;
    profile_if_possible(invocation);
    struct observer *markers = marker_observer(&adviser);
    invocation_append_observer(invocation, markers);
    auto_adapt(invocation, markers, true);
}

const struct feature advise_feature = {
    .options = {"Advice", specs, &asked, false},
    .prepare = prepare,
};
