#include "counting/stretch.h"

#include <math.h>
#include <string.h>

#include "events/sensor.h"
#include "sources/perf.h"
#include "support/clock.h"
#include "support/status.h"
#include "support/text.h"

static const struct gap unreadable = {CW_STATUS_NOT_COUNTED, "its counter could not be read", NULL};
static const struct gap no_counter = {
    CW_STATUS_NOT_COUNTED, "the event opened, but the kernel never gave it a counter",
    "Count fewer events or for longer, stop other profilers, or free a counter with: sudo sysctl "
    "kernel.nmi_watchdog=0"};
static const struct gap idle_turns = {CW_STATUS_NOT_COUNTED,
                                      "the program did not run there in this group's turns",
                                      "Shorten the turns with -T, or use --separate."};
static const struct gap fleeting_threads = {
    CW_STATUS_NOT_COUNTED, "the threads ended before their accounts could be read", NULL};
static const struct gap too_few_calls = {
    CW_STATUS_PARTIAL, "the region had too few calls for a sample, so only its first was read",
    "Give cw_region_sample() a smaller number."};
static const struct gap stale_top_down = {
    CW_STATUS_PARTIAL,
    "top-down counters were not read for over 4 s, so the later work weighs too little",
    "Mark shorter regions, or read more often."};

static const struct gap too_short = {CW_STATUS_NOT_COUNTED,
                                     "the time was too short for a sensor that advances in steps",
                                     "Measure for at least 0.2 s, and with intervals as long."};
static const struct gap unanswered = {
    CW_STATUS_NOT_COUNTED, "its sensor did not answer, was reset, or went unread for too long",
    "A program that measures itself must read levels every 5 s, and energy every 30 s."};

uint64_t reading_spoilt_mark(void)
{
    static uint64_t marks;
    return (clock_now_ns() + __atomic_add_fetch(&marks, 1, __ATOMIC_RELAXED)) *
               0x9e3779b97f4a7c15U |
           1;
}

bool batch_is_scarce(const struct batch *batch)
{
    return batch->kind == BATCH_CORE ||
           (batch->kind == BATCH_SHARED && !text_starts_with(batch->pmu, "power"));
}

static uint64_t later_word(const struct stretch *stretch, const struct laid_batch *laid,
                           size_t word)
{
    return stretch->after[laid->word - stretch->span->word + word];
}

static uint64_t earlier_word(const struct stretch *stretch, const struct laid_batch *laid,
                             size_t word)
{
    return stretch->before ? stretch->before[laid->word - stretch->span->word + word] : 0;
}

/* A word may lag a little, or go round: that of the power PMU does after 140 days at 350 W. */
static uint64_t grown(const struct stretch *stretch, const struct laid_batch *laid, size_t word)
{
    uint64_t earlier = earlier_word(stretch, laid, word), later = later_word(stretch, laid, word);
    return later < earlier && earlier - later <= INT64_MAX ? 0 : later - earlier;
}

static bool is_spoilt(const struct stretch *stretch, const struct laid_batch *laid)
{
    return earlier_word(stretch, laid, READING_SPOILT) || later_word(stretch, laid, READING_SPOILT);
}

static bool takes_part(const struct stretch *stretch, const struct batch *batch, size_t group)
{
    return batch->group == group && stretch->kinds >> batch->kind & 1 &&
           (!stretch->box || strcmp(stretch->box, batch->pmu) == 0);
}

static size_t counter_for(const struct batch *batch, size_t event)
{
    for (size_t i = 0; i < batch->counter_count; i++)
        if (batch->counters[i].event == event)
            return i;
    return NO_INDEX;
}

static struct count scale(const struct stretch *stretch, enum batch_kind kind, uint64_t raw,
                          uint64_t running_ns, uint64_t wanted_ns)
{
    /* The kernel's accounts are not scarce, so they go on through the turns of other groups. */
    bool took_turns = stretch->turns_ns && kind != BATCH_ACCOUNTING;
    struct count count = count_scaled(raw, running_ns, took_turns ? stretch->turns_ns : wanted_ns);
    if (count.status == CW_STATUS_NOT_COUNTED)
        count.gap = kind == BATCH_ACCOUNTING ? &fleeting_threads
                    : wanted_ns              ? &no_counter
                                             : &idle_turns;
    return count;
}

/* Sensors are not scarce, so they go on through the turns of other groups. */
static struct count sensor_count(const struct stretch *stretch, const struct laid_batch *laid)
{
    const struct sensor *sensor = laid->batch->sensor;
    uint64_t running_ns = grown(stretch, laid, READING_RUNNING),
             wanted_ns = grown(stretch, laid, READING_WANTED);
    if (wanted_ns <= sensor->shortest_ns)
        return count_of_gap(&too_short);
    /* A mean can do without one of its sensors, but no device's count stands in for another's. */
    if (!running_ns)
        return (struct count){unanswered.status, .wanted_ns = sensor->is_averaged ? wanted_ns : 0,
                              .gap = &unanswered};
    struct count count = count_scaled(grown(stretch, laid, READING_VALUES), running_ns, wanted_ns);
    if (sensor->form == FORM_LEVEL)
        count.value = count.raw = scale_exactly(count.raw, LEVEL_TICK_NS, running_ns);
    if (sensor->form == FORM_PEAK)
        count.value = count.raw = later_word(stretch, laid, READING_VALUES);
    count.sensors = sensor->is_averaged;
    return count;
}

static struct count batch_count(const struct stretch *stretch, const struct laid_batch *laid,
                                size_t counter)
{
    const struct batch *batch = laid->batch;
    size_t word = READING_VALUES + counter;
    if (batch->kind == BATCH_SENSOR)
        return sensor_count(stretch, laid);
    if (batch->counters[counter].is_gauge)
        return count_exact(later_word(stretch, laid, word));
    return scale(stretch, batch->kind, grown(stretch, laid, word),
                 grown(stretch, laid, READING_RUNNING), grown(stretch, laid, READING_WANTED));
}

/*
 * Each batch of a hybrid CPU wants all of the task's time, and runs only while the task is on its
 * kind of core. So the kinds' counts and running times add up before they are scaled.
 */
struct hybrid_sum {
    uint64_t raw, running_ns, wanted_ns;
    bool is_counted;
};

/* Batches are read one after another, so their times are first brought to the same length. */
static uint64_t running_share(const struct stretch *stretch, const struct laid_batch *laid,
                              uint64_t wanted_ns)
{
    return scale_exactly(grown(stretch, laid, READING_RUNNING), wanted_ns,
                         grown(stretch, laid, READING_WANTED));
}

/* The batch of the same kind of core as `kind` that has the event, with or without a gap. */
static const struct batch *counterpart(const struct stretch *stretch, const struct batch *kind,
                                       size_t event)
{
    for (const struct laid_batch *laid = stretch->span->first; laid < stretch->span->end; laid++)
        if (takes_part(stretch, laid->batch, kind->group) &&
            strcmp(laid->batch->pmu, kind->pmu) == 0 && counter_for(laid->batch, event) != NO_INDEX)
            return laid->batch;
    return NULL;
}

/*
 * A kind of core that has no counter for the event tells by its other batches how long the task was
 * there. That is no loss if the event cannot occur on it, and else a gap.
 */
static struct count hybrid_count(const struct stretch *stretch, size_t group, size_t event,
                                 struct hybrid_sum sum, const struct gap *lacking)
{
    bool stayed_away = false;
    for (const struct laid_batch *laid = stretch->span->first; laid < stretch->span->end; laid++) {
        const struct batch *batch = laid->batch;
        if (!takes_part(stretch, batch, group) || !batch_is_of_one_kind(batch) ||
            batch->gap.status || is_spoilt(stretch, laid))
            continue;
        const struct batch *own = counterpart(stretch, batch, event);
        if (own && own->gap.status && grown(stretch, laid, READING_RUNNING))
            return count_of_gap(&own->gap);
        stayed_away |= own && own->gap.status;
        sum.running_ns += own ? 0 : running_share(stretch, laid, sum.wanted_ns);
    }
    struct count count = scale(stretch, BATCH_CORE, sum.raw, sum.running_ns, sum.wanted_ns);
    bool is_in_doubt = !sum.is_counted || (!stayed_away && count.status != CW_STATUS_MEASURED);
    return lacking && is_in_doubt ? count_of_gap(lacking) : count;
}

/* What one call counts, by the sample. */
struct per_call {
    double mean, variance;
};

static void add_sampled(const struct stretch *stretch, const struct laid_batch *laid, size_t word,
                        struct per_call *call)
{
    const struct call_sample *sample = stretch->sample;
    if (!sample || !laid->word_count || !(sample->weight > 0))
        return;
    const struct sampled_word *sums = &sample->words[laid->word - stretch->span->word + word];
    double mean = sums->sum / sample->weight;
    call->mean += mean;
    call->variance += fmax(0, sums->squares / sample->weight - mean * mean);
}

/* Student's t for 95% confidence, by a fit that is within 1% from two degrees of freedom on. */
static double confidence_factor(double freedom)
{
    return freedom < 2 ? 12.71
                       : 1.96 + 2.37 / freedom + 2.8 / pow(freedom, 2) + 3.6 / pow(freedom, 3);
}

/* Calls that were read count as they are; only the others are estimated. */
static struct count add_unread_calls(const struct stretch *stretch, struct count count,
                                     struct per_call call)
{
    if (!stretch->unread_calls || !status_has_number(count.status))
        return count;
    double chosen = stretch->sample ? stretch->sample->calls : 0,
           unread = (double)stretch->unread_calls;
    double multiplexing = count.raw ? (double)count.value / (double)count.raw : 1;
    double estimate = multiplexing * call.mean * unread;
    if (!(chosen >= 1 && estimate >= 0 && estimate < (double)INT64_MAX))
        return count_with_gap(count, &too_few_calls);
    /* A single call tells nothing of the spread. */
    double error = chosen < 2 ? estimate
                              : multiplexing * confidence_factor(chosen - 1) *
                                    sqrt(call.variance * unread * (unread + chosen) / (chosen - 1));
    uint64_t read = growth(stretch->unread_calls, stretch->calls);
    if (!count.wanted_ns)
        count.running_ns = count.wanted_ns = read;
    count.status = CW_STATUS_SCALED;
    count.value += (uint64_t)(estimate + 0.5);
    count.error = isfinite(error) ? error : estimate;
    count.wanted_ns = scale_exactly(count.wanted_ns, stretch->calls, read);
    return count;
}

struct count stretch_count(const struct stretch *stretch, size_t group, size_t event)
{
    struct count_sum sum = {0};
    struct hybrid_sum hybrid = {0};
    struct per_call call = {0};
    const struct gap *lacking = NULL, *doubt = NULL;
    for (const struct laid_batch *laid = stretch->span->first; laid < stretch->span->end; laid++) {
        const struct batch *batch = laid->batch;
        if (!takes_part(stretch, batch, group))
            continue;
        size_t counter = counter_for(batch, event);
        bool is_clock = stretch->is_region && laid->clock_event == event;
        if (counter == NO_INDEX && !is_clock)
            continue;
        struct count count = {0};
        if (batch->gap.status && batch_is_of_one_kind(batch)) {
            lacking = &batch->gap;
        } else if (batch->gap.status) {
            count.status = batch->gap.status;
            count.gap = batch->kind == BATCH_SENSOR ? &batch->gap : NULL;
        } else if (is_spoilt(stretch, laid)) {
            count = count_of_gap(stretch->loss ? stretch->loss : &unreadable);
        } else if (is_clock) {
            count = count_exact(grown(stretch, laid, READING_WANTED));
        } else if (batch_is_of_one_kind(batch)) {
            hybrid.wanted_ns += hybrid.is_counted ? 0 : grown(stretch, laid, READING_WANTED);
            hybrid.raw += grown(stretch, laid, READING_VALUES + counter);
            hybrid.running_ns += running_share(stretch, laid, hybrid.wanted_ns);
            hybrid.is_counted = true;
        } else {
            count = batch_count(stretch, laid, counter);
        }
        count_sum_add(&sum, &count);
        add_sampled(stretch, laid, is_clock ? READING_WANTED : READING_VALUES + counter, &call);
        if (laid->is_top_down && !is_clock &&
            counter_is_top_down_share(&batch->counters[counter]) && !batch->gap.status &&
            grown(stretch, laid, laid->word_count - 1))
            doubt = &stale_top_down;
        if (stretch->yielded && batch_is_scarce(batch))
            doubt = stretch->yielded;
    }
    if (hybrid.is_counted || (lacking && !sum.missing.status)) {
        struct count count = hybrid_count(stretch, group, event, hybrid, lacking);
        count_sum_add(&sum, &count);
    }
    struct count total = add_unread_calls(stretch, count_sum_result(&sum), call);
    return count_with_gap(count_with_gap(total, doubt), stretch->gap);
}

bool count_awaits_turn(const struct count *count)
{
    enum { SHORTEST_TURN_NS = 1000000 }; /* the least perf_event_mux_interval_ms */
    return count->gap == &no_counter && count->wanted_ns < SHORTEST_TURN_NS;
}

uint64_t stretch_task_ns(const struct stretch *stretch, size_t group)
{
    for (const struct laid_batch *laid = stretch->span->first; laid < stretch->span->end; laid++)
        if (laid->batch->group == group && laid->word_count && laid->batch->kind != BATCH_SENSOR &&
            !is_spoilt(stretch, laid))
            return grown(stretch, laid, READING_WANTED);
    return 0;
}
