#include "profile/estimates.h"

#include <math.h>

#include "cli/message.h"
#include "results/evaluate.h"

static const double NOTABLE_LOSS = 0.01, NOTABLE_BLINDNESS = 0.2;
enum { MANY_THREADS = 8 };
/* The kernel tells its own time from the program's only at the ticks of its timer. */
static const double USUAL_TICK_NS = 4e6;

static const struct gap lost_samples = {
    CW_STATUS_PARTIAL, "the kernel dropped some samples, whose work is under [lost]", NULL};
static const struct gap short_threads = {
    CW_STATUS_PARTIAL, "many threads or processes did too little to be sampled evenly", NULL};

void sample_sum_add(struct sample_sum *sum, const struct sample_sum *more)
{
    for (size_t i = 0; i < SAMPLERS_PER_CHANNEL; i++)
        sum->samples[i] += more->samples[i];
    sum->periods += more->periods;
    sum->squares += more->squares;
}

double estimate_amount(const struct channel *channel, const struct sample_sum *sum)
{
    return channel->periods[0]
               ? channel_weight(channel) * (double)(sum->samples[0] + sum->samples[1])
               : sum->periods;
}

struct section *whole_run_of(const struct run *run, size_t group)
{
    struct section *section = run->sections;
    while (section->group != group || section->region || section->is_interval)
        section++;
    return section;
}

const char *left_over_name(const struct estimator *estimator)
{
    return estimator->has_losses ? "[lost]" : "[unsampled]";
}

static struct channel_total total_of(const struct channel *channel, const struct sample_sum *sum,
                                     const struct progress *progress)
{
    struct channel_total total = {estimate_amount(channel, sum), .scale = 1};
    if (channel->periods[0]) {
        total.weight = channel_weight(channel);
        total.counted = (double)channel->total;
    } else {
        struct count count =
            section_total(whole_run_of(progress->run, channel->group), channel->counter.event);
        total.counted = (double)count.raw;
        total.weight = sum->periods ? sum->squares / sum->periods : total.counted;
        total.scale = count.raw ? (double)count.value / (double)count.raw : 1;
    }
    total.left_over = fmax(0, total.counted - total.sampled);
    return total;
}

/*
 * Each thread begins a fixed period anew, so what it does first gives no sample. In a few threads
 * that is within the error. Many short ones all miss the same functions, and no error covers that.
 */
static bool misses_beginnings(const struct channel *channel, const struct channel_total *total,
                              uint64_t threads)
{
    return channel->periods[0] > 1 && threads >= MANY_THREADS &&
           (double)(threads * channel->periods[0]) > NOTABLE_BLINDNESS * total->counted &&
           total->left_over > NOTABLE_LOSS * total->counted;
}

struct estimator estimator_make(struct arena *arena, const struct tally *tally,
                                const struct progress *progress)
{
    const struct samplers *samplers = tally->samplers;
    size_t count = samplers->channel_count;
    struct estimator estimator = {samplers->channels,
                                  allocated(ARENA_NEW(arena, struct channel_total, count)),
                                  .has_losses = tally->lost || samplers->rings.were_full};
    struct sample_sum *sums = allocated(ARENA_NEW(arena, struct sample_sum, count));
    for (size_t i = 0; i < tally->sums.count; i++) {
        const struct site_sum *sampled = key_table_at(&tally->sums, i);
        sample_sum_add(&sums[sampled->channel], &sampled->sum);
    }
    for (size_t i = 0; i < count; i++) {
        estimator.totals[i] = total_of(&samplers->channels[i], &sums[i], progress);
        estimator.has_losses |= samplers->channels[i].was_throttled;
    }
    struct channel_total *time = &estimator.totals[TIME_CHANNEL];
    if (!samplers->channels[TIME_CHANNEL].counter.kernel) {
        uint64_t system_ns = progress->set->tree->accounts.values[ACCOUNT_SYSTEM_NS];
        time->in_kernel = fmin(time->left_over, (double)growth(tally->system_ns, system_ns));
        time->left_over -= time->in_kernel;
    }
    for (size_t i = 0; estimator.has_losses && i < count; i++)
        estimator.is_partial |=
            estimator.totals[i].left_over > NOTABLE_LOSS * estimator.totals[i].counted;
    for (size_t i = 0; i < count; i++) {
        struct channel_total *total = &estimator.totals[i];
        if (estimator.is_partial)
            total->gap = &lost_samples;
        else if (misses_beginnings(&samplers->channels[i], total, tally->threads.started))
            total->gap = &short_threads;
    }
    return estimator;
}

static double margin_of(const struct channel *channel, const struct channel_total *total,
                        const struct sample_sum *sum)
{
    if (channel->periods[0] == 1)
        return 0;
    if (channel->periods[0]) {
        double first = (double)sum->samples[0], second = (double)sum->samples[1];
        return fmax(
            total->weight * samples_margin(first + second, total->counted / total->weight),
            fabs(first * (double)channel->periods[0] - second * (double)channel->periods[1]));
    }
    /* As the kernel changes a period it drops what has been counted towards it, unevenly. */
    double astray = total->counted ? fabs(1 - total->sampled / total->counted) : 0;
    return hypot(1.96 * sqrt(sum->squares), total->weight * samples_margin(0, 0)) +
           astray * sum->periods;
}

static struct count sampled_count(const struct channel_total *total, double amount, double margin)
{
    uint64_t value = (uint64_t)llround(amount * total->scale);
    return (struct count){CW_STATUS_SAMPLED, value, value,
                          .error = fmin(margin, fmax(amount, total->counted)) * total->scale};
}

struct count estimate_count(const struct estimator *estimator, size_t channel,
                            const struct sample_sum *sum)
{
    const struct channel *about = &estimator->channels[channel];
    const struct channel_total *total = &estimator->totals[channel];
    return count_with_gap(
        sampled_count(total, estimate_amount(about, sum), margin_of(about, total, sum)),
        total->gap);
}

struct count estimate_rest(const struct estimator *estimator, size_t channel, double amount)
{
    const struct channel_total *total = &estimator->totals[channel];
    double weight = channel == TIME_CHANNEL ? USUAL_TICK_NS : total->weight;
    return sampled_count(total, amount,
                         weight ? weight * samples_margin(amount / weight, total->counted / weight)
                                : 0);
}
