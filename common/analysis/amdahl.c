#include "analysis/amdahl.h"

#include <math.h>

static const double LARGEST_DEVIATION = 0.1;
/* No time is known better than this, however well a few steps happen to fit. */
static const double LEAST_NOISE = 0.02;

struct amdahl_fit amdahl_fit(const struct timed_step *steps, size_t count)
{
    if (count < 2)
        return (struct amdahl_fit){0};
    /* Each step is to satisfy serial * a + parallel * b = 1. */
    double sum_a = 0, sum_b = 0, sum_aa = 0, sum_ab = 0, sum_bb = 0;
    for (size_t i = 0; i < count; i++) {
        double a = 1 / steps[i].seconds, b = a / steps[i].count;
        sum_a += a;
        sum_b += b;
        sum_aa += a * a;
        sum_ab += a * b;
        sum_bb += b * b;
    }
    double determinant = sum_aa * sum_bb - sum_ab * sum_ab;
    struct amdahl_fit fit = {count, steps[count - 1].count,
                             .serial = (sum_a * sum_bb - sum_b * sum_ab) / determinant,
                             .parallel = (sum_b * sum_aa - sum_a * sum_ab) / determinant};
    if (fit.serial < 0) {
        fit.serial = 0;
        fit.parallel = sum_b / sum_bb;
    } else if (fit.parallel < 0) {
        fit.serial = sum_a / sum_aa;
        fit.parallel = 0;
    }
    for (size_t i = 0; i < count; i++)
        fit.deviation =
            fmax(fit.deviation, fabs(amdahl_seconds(&fit, steps[i].count) / steps[i].seconds - 1));
    return isfinite(amdahl_serial_share(&fit) + fit.deviation) ? fit : (struct amdahl_fit){0};
}

double amdahl_seconds(const struct amdahl_fit *fit, unsigned count)
{
    return fit->serial + fit->parallel / count;
}

bool amdahl_holds(const struct amdahl_fit *fit)
{
    return fit->step_count && fit->deviation <= LARGEST_DEVIATION;
}

double amdahl_serial_share(const struct amdahl_fit *fit)
{
    return fit->serial / amdahl_seconds(fit, 1);
}

double amdahl_limit(const struct amdahl_fit *fit)
{
    double noise = 2 * fmax(fit->deviation, LEAST_NOISE) * amdahl_seconds(fit, fit->last_step);
    return fit->serial > noise ? 1 / amdahl_serial_share(fit) : NAN;
}
