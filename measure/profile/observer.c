#include "profile/observer.h"

#include <math.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "cli/message.h"
#include "profile/details.h"
#include "profile/sections.h"
#include "profile/symbols.h"

enum { DRAIN_EVERY_NS = 10000000, FEW_SAMPLES = 100 };
static const double NOTABLE_SHARE = 0.05, UNNAMED_SHARE = 0.2;

static const struct gap throttled = {
    CW_STATUS_PARTIAL, "the kernel stopped its counter at times, as the samples came too fast",
    "Raise kernel.perf_event_max_sample_rate, or count without --profile."};

/* One run under --profile. */
struct profiled_run {
    const struct profile_options *options;
    struct samplers samplers;
    struct tally tally;
    bool is_sampling;
};

static int planned(struct observer *self, struct progress *progress)
{
    if (!progress->request->command && !progress->request->pid)
        return error_set(EINVAL, "a profile needs a program, or --pid");
    TRY(libdw_load());
    if (progress->ledger)
        TRY(trails_request(progress->ledger));
    samplers_prepare(progress->set);
    self->descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    return self->descriptor < 0 ? error_from_errno("cannot create a timer") : 0;
}

static int add_notice(const struct progress *progress, struct notice notice)
{
    return run_add_notice(progress->result, progress->run, &notice);
}

static int go_without(struct progress *progress, int error)
{
    static bool is_said;
    if (progress->request->strict)
        return error_prefix(error, "--strict: cannot take a profile");
    if (!is_said)
        say_note("cannot take a profile, as %s", cw_last_error());
    is_said = true;
    return add_notice(progress, (struct notice){"no-profile",
                                                true,
                                                "There is no profile, as {cause}",
                                                {{"cause", .word = cw_last_error()}}});
}

/* The kernel tells only of the threads and mappings that are new. */
static void meet_running_threads(struct tally *tally, struct process_tree *tree)
{
    struct arena arena = {0};
    process_tree_look(tree);
    tally->system_ns = tree->accounts.values[ACCOUNT_SYSTEM_NS];
    for (size_t i = 0; i < tree->processes.count; i++) {
        struct task_list threads = {0};
        process_list_threads(&arena, tree->processes.ids[i], &threads);
        for (size_t j = 0; j < threads.count; j++)
            threads_get(&tally->threads, tree->processes.ids[i], threads.ids[j], 0);
    }
    arena_release(&arena);
}

static int starting(struct observer *self, struct progress *progress)
{
    struct profiled_run *profiled = self->context;
    int result = samplers_open(&profiled->samplers, progress, profiled->options->stacks);
    if (result < 0) {
        samplers_close(&profiled->samplers);
        return go_without(progress, result);
    }
    profiled->is_sampling = true;
    tally_start(&profiled->tally, &profiled->samplers, progress->ledger);
    if (progress->request->pid) {
        meet_running_threads(&profiled->tally, progress->set->tree);
        samplers_switch(&profiled->samplers, !progress->paused);
    }
    const struct itimerspec beat = {{.tv_nsec = DRAIN_EVERY_NS}, {.tv_nsec = DRAIN_EVERY_NS}};
    if (timerfd_settime(self->descriptor, 0, &beat, NULL) < 0)
        return error_from_errno("cannot start a timer");
    return 0;
}

static int readable(struct observer *self, struct progress *progress)
{
    (void)progress;
    uint64_t beats;
    if (read(self->descriptor, &beats, sizeof beats) > 0)
        tally_drain(&((struct profiled_run *)self->context)->tally);
    return 0;
}

static int switched(struct observer *self, struct progress *progress)
{
    samplers_switch(&((struct profiled_run *)self->context)->samplers, !progress->paused);
    return 0;
}

/* The kernel may stop all counters of a group along with the one that sampled too fast. */
static int mark_throttled(const struct samplers *samplers, const struct progress *progress)
{
    for (size_t group = 0; group < progress->run->group_count; group++) {
        const struct channel *end = samplers->channels + samplers->channel_count;
        bool was_throttled = false;
        for (const struct channel *it = samplers->channels; it < end; it++)
            was_throttled |= it->group == group && it->was_throttled;
        for (const struct channel *it = samplers->channels; was_throttled && it < end; it++)
            if (it->group == group)
                TRY(section_add_shortfall(progress->result, progress->run,
                                          whole_run_of(progress->run, group), it->counter.event,
                                          &throttled));
    }
    return 0;
}

/* Says how to get names for generated code, or else for that from files, if much has none. */
static int note_unnamed(const struct tally *tally, const struct estimator *estimator,
                        const struct progress *progress, bool is_generated)
{
    double unnamed = 0;
    for (size_t i = 0; i < tally->sums.count; i++) {
        const struct site_sum *sampled = key_table_at(&tally->sums, i);
        const struct site *site = key_table_at(&tally->sites, sampled->site);
        if (sampled->channel == TIME_CHANNEL && site->binary &&
            !site->binary->generator == !is_generated &&
            !function_has_name(site->binary, site->key.second))
            unnamed += estimate_amount(&estimator->channels[TIME_CHANNEL], &sampled->sum);
    }
    double share = unnamed / fmax(1, estimator->totals[TIME_CHANNEL].counted);
    if (share < UNNAMED_SHARE)
        return 0;
    return add_notice(
        progress,
        (struct notice){
            is_generated ? "unnamed-generated-code" : "stripped-code",
            false,
            is_generated
                ? "{percent}% of the CPU time was in generated code that has no names. To get "
                  "them, give java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or node "
                  "--perf-basic-prof."
                : "{percent}% of the CPU time was in stripped code, whose functions go by their "
                  "addresses. For their names, install its debug symbols or do not strip it.",
            {{"percent", 100 * fmin(share, 1), .decimals = 1}}});
}

static int add_notices(const struct tally *tally, const struct estimator *estimator,
                       const struct progress *progress)
{
    const struct channel_total *time = &estimator->totals[TIME_CHANNEL];
    double samples = (double)tally->time_samples;
    struct notice notice = {
        .figures = {{"percent", 100 * time->left_over / fmax(1, time->counted), .decimals = 1}}};
    if (estimator->has_losses) {
        notice.code = "samples-lost";
        notice.is_warning = estimator->is_partial;
        notice.pattern = "The kernel dropped samples that came faster than they were read. Up to "
                         "{percent}% of the CPU time is missing from the functions, as [lost].";
    } else if (time->counted - time->in_kernel < FEW_SAMPLES * time->weight) {
        notice =
            (struct notice){"few-samples", .pattern = "The profile has few samples, so its "
                                                      "shares are rough. A longer run has more."};
    } else if (time->left_over > NOTABLE_SHARE * time->counted) {
        notice.code = "unsampled-time";
        notice.pattern =
            "{percent}% of the CPU time gave no samples, and is shown as [unsampled]. "
            "About a millisecond of each thread gives none, nor does time that a hypervisor takes.";
    }
    if (notice.code)
        TRY(add_notice(progress, notice));
    TRY(note_unnamed(tally, estimator, progress, false));
    TRY(note_unnamed(tally, estimator, progress, true));
    if (samples >= FEW_SAMPLES && (double)tally->cut_stacks > NOTABLE_SHARE * samples)
        TRY(add_notice(
            progress,
            (struct notice){
                "stacks-cut",
                false,
                "{percent}% of the stacks were too deep or could not be followed. They "
                "start at [unknown callers], and outer functions lack their time.",
                {{"percent", 100 * (double)tally->cut_stacks / samples, .decimals = 1}}}));
    if (!tally->forgotten)
        return 0;
    return add_notice(
        progress, (struct notice){"regions-too-short", true,
                                  .pattern = "Regions changed too fast for some samples to be "
                                             "placed in one, so their functions lack some time."});
}

static int ended(struct observer *self, struct progress *progress)
{
    struct profiled_run *profiled = self->context;
    struct tally *tally = &profiled->tally;
    if (!profiled->is_sampling)
        return 0;
    samplers_stop(&profiled->samplers);
    tally_drain(tally);
    struct estimator estimator = estimator_make(&profiled->samplers.arena, tally, progress);
    const struct channel_total *time = &estimator.totals[TIME_CHANNEL];
    struct profile *profile = allocated(ARENA_NEW(&progress->result->arena, struct profile, 1));
    profile->period = time->weight / 1e9;
    profile->samples = (uint64_t)llround(fmax(time->counted, time->sampled) / time->weight);
    progress->run->profile = profile;
    add_sampled_sections(tally, &estimator, progress);
    if (profiled->options->lines)
        add_lines(tally, progress);
    if (profiled->options->stacks)
        add_frames(tally, &estimator, progress);
    TRY(mark_throttled(&profiled->samplers, progress));
    return add_notices(tally, &estimator, progress);
}

static int release(struct observer *self, struct progress *progress)
{
    (void)progress;
    struct profiled_run *profiled = self->context;
    tally_release(&profiled->tally);
    samplers_close(&profiled->samplers);
    descriptors_close(&self->descriptor, 1);
    profiled->is_sampling = false;
    return 0;
}

struct observer *profile_observer(const struct profile_options *options)
{
    static struct profiled_run profiled;
    static struct observer observer = {.context = &profiled,
                                       .needs_cpu_time = true,
                                       .descriptor = -1,
                                       .planned = planned,
                                       .starting = starting,
                                       .readable = readable,
                                       .switched = switched,
                                       .ended = ended,
                                       .release = release};
    profiled.options = options;
    return &observer;
}

bool profile_is_possible(void)
{
    return libdw_load() >= 0;
}
