#include "results/count.h"

#include <limits.h>
#include <math.h>

#include "support/status.h"

/*
 * A group and its time base are read microseconds apart, so their times differ a little even when
 * nothing was multiplexed. The kernel rotates groups in whole ticks of a millisecond or more.
 */
static bool ran_throughout(uint64_t running_ns, uint64_t wanted_ns)
{
    return running_ns >= wanted_ns - wanted_ns / 1000;
}

uint64_t scale_exactly(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    if (!denominator)
        return 0;
    unsigned __int128 scaled =
        ((unsigned __int128)value * numerator + denominator / 2) / denominator;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

struct count count_exact(uint64_t value)
{
    return (struct count){.status = CW_STATUS_MEASURED, .value = value, .raw = value};
}

struct count count_scaled(uint64_t raw, uint64_t running_ns, uint64_t wanted_ns)
{
    if (ran_throughout(running_ns, wanted_ns))
        return (struct count){CW_STATUS_MEASURED, raw, raw, wanted_ns, .wanted_ns = wanted_ns};
    if (!running_ns)
        return (struct count){.status = CW_STATUS_NOT_COUNTED, .wanted_ns = wanted_ns};
    uint64_t value = scale_exactly(raw, wanted_ns, running_ns);
    return (struct count){CW_STATUS_SCALED, value, raw, running_ns, .wanted_ns = wanted_ns};
}

struct count count_of_gap(const struct gap *gap)
{
    return (struct count){.status = gap->status, .gap = gap};
}

struct count count_with_gap(struct count count, const struct gap *gap)
{
    if (!gap || !count.status || status_is_refusal(count.status))
        return count;
    if (!status_has_number(gap->status))
        return count_of_gap(gap);
    if (status_has_number(count.status)) {
        count.status = gap->status;
        count.gap = gap;
    }
    return count;
}

int count_keep(struct arena *arena, struct count *count)
{
    if (!count->gap)
        return 0;
    struct gap *copy = arena_copy(arena, count->gap, 1, sizeof *copy);
    count->gap = copy;
    return copy ? gap_keep(arena, copy) : error_no_memory();
}

double count_coverage(const struct count *count)
{
    if (!status_has_number(count->status))
        return 0;
    return count->wanted_ns ? (double)count->running_ns / (double)count->wanted_ns : 1;
}

static void keep_worse(struct count *worst, const struct count *addend)
{
    if (status_is_worse(addend->status, worst->status)) {
        worst->status = addend->status;
        worst->gap = addend->gap;
    }
}

void count_sum_add(struct count_sum *sum, const struct count *addend)
{
    if (status_has_number(addend->status)) {
        keep_worse(&sum->counted, addend);
        unsigned __int128 weight = addend->sensors ? addend->sensors : 1;
        sum->value += weight * ((unsigned __int128)addend->carries << 64 | addend->value);
        sum->raw += weight * addend->raw;
        sum->counted.sensors += addend->sensors;
        sum->counted.error =
            addend->error ? hypot(sum->counted.error, addend->error) : sum->counted.error;
        sum->running_ns += addend->running_ns;
        sum->wanted_ns += addend->wanted_ns;
    } else if (addend->status == CW_STATUS_NOT_COUNTED && addend->wanted_ns) {
        keep_worse(&sum->missed, addend);
        sum->missed_ns += addend->wanted_ns;
    } else {
        keep_worse(&sum->missing, addend);
    }
}

struct count count_sum_result(const struct count_sum *sum)
{
    if (sum->missing.status)
        return sum->missing;
    /* Only the ratios of the times matter, so they may lose their last bits. */
    unsigned shift = 0;
    while ((sum->wanted_ns + sum->missed_ns) >> shift > UINT64_MAX)
        shift++;
    struct count total = sum->counted;
    if (sum->missed.status && (!sum->running_ns || !sum->wanted_ns))
        total = sum->missed;
    total.wanted_ns =
        (uint64_t)(((status_has_number(total.status) ? sum->wanted_ns : 0) + sum->missed_ns) >>
                   shift);
    if (!status_has_number(total.status))
        return total;
    total.running_ns = (uint64_t)(sum->running_ns >> shift);
    unsigned __int128 value = sum->value, raw = sum->raw;
    if (total.sensors) {
        value = (value + total.sensors / 2) / total.sensors;
        raw = (raw + total.sensors / 2) / total.sensors;
    }
    if (sum->missed.status)
        total.status = status_worst(total.status, CW_STATUS_SCALED);
    uint64_t counted_ns = (uint64_t)(sum->wanted_ns >> shift);
    if (sum->missed.status && !total.sensors && counted_ns)
        value = value / counted_ns * total.wanted_ns +
                scale_exactly((uint64_t)(value % counted_ns), total.wanted_ns, counted_ns);
    total.value = (uint64_t)value;
    total.carries = value >> 64 > UINT_MAX ? UINT_MAX : (unsigned)(value >> 64);
    total.raw = raw > UINT64_MAX ? UINT64_MAX : (uint64_t)raw;
    return total;
}
