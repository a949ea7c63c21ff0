#include "results/count.h"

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

static void keep_worse(struct count *worst, const struct count *part)
{
    if (status_is_worse(part->status, worst->status)) {
        worst->status = part->status;
        worst->gap = part->gap;
    }
}

void count_sum_add(struct count_sum *sum, const struct count *part)
{
    if (status_has_number(part->status)) {
        keep_worse(&sum->counted, part);
        uint64_t weight = part->sensors ? part->sensors : 1;
        sum->counted.value += weight * part->value;
        sum->counted.raw += weight * part->raw;
        sum->counted.sensors += part->sensors;
        sum->counted.error =
            part->error ? hypot(sum->counted.error, part->error) : sum->counted.error;
        sum->counted.running_ns += part->running_ns;
        sum->counted.wanted_ns += part->wanted_ns;
    } else if (part->status == CW_STATUS_NOT_COUNTED && part->wanted_ns) {
        keep_worse(&sum->missed, part);
        sum->missed.wanted_ns += part->wanted_ns;
    } else {
        keep_worse(&sum->missing, part);
    }
}

struct count count_sum_result(const struct count_sum *sum)
{
    struct count total = sum->counted;
    if (sum->missing.status)
        return sum->missing;
    if (total.sensors) {
        total.value = scale_exactly(total.value, 1, total.sensors);
        total.raw = scale_exactly(total.raw, 1, total.sensors);
    }
    if (!sum->missed.status)
        return total;
    if (!total.running_ns || !total.wanted_ns)
        return sum->missed;
    uint64_t wanted_ns = total.wanted_ns + sum->missed.wanted_ns;
    total.status = status_worst(total.status, CW_STATUS_SCALED);
    if (!total.sensors)
        total.value = scale_exactly(total.value, wanted_ns, total.wanted_ns);
    total.wanted_ns = wanted_ns;
    return total;
}
