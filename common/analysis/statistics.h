/*
 * Statistics of small samples that assume little: times are skewed, counts tie, and one run in ten
 * may be far off. docs/comparing.md explains them to users.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The chance of a false alarm that one whole comparison may have, over all of its values. */
#define FALSE_ALARM_RISK 0.01

/* With fewer runs on a side, the noise is unknown. */
enum { FEWEST_RUNS = 3 };

/* One value of each run, in the order of the runs. There is at least one, and all are finite. */
struct numbers {
    const double *items;
    size_t count;
};

struct median {
    double value;
    double low, high;  /* two of the numbers, which enclose the true median */
    double confidence; /* with this chance: at least 0.95 from six numbers on */
    double deviation;  /* a standard deviation that ignores outliers */
    size_t count;
};

/* How a value moved from one sample to another. */
struct shift {
    struct median from, to;
    bool is_known;    /* both sides have FEWEST_RUNS; else the rest is zero */
    double low, high; /* the confidence interval of to.value - from.value */
    double p_value;   /* the chance of so clear a shift if nothing had changed */
    bool is_real;     /* the interval leaves out 0 */
};

int median_of_numbers(struct numbers numbers, struct median *median);
/* How many of so many sorted numbers lie outside the median's interval, at each end. */
size_t median_margin(size_t count, double *confidence);

/* Whether one of a sample's numbers lies far from the rest, by their noise and by 5% or more. */
bool is_outlier(const struct median *median, double number);

/*
 * `risk` is the chance that the interval misses the true shift, and so that of a false alarm. Among
 * n shifts that are judged together, give each FALSE_ALARM_RISK / n.
 */
int shift_between(struct numbers from, struct numbers to, double risk, struct shift *shift);

/* The ends of the interval, in per cent of `from`. False if there are none. */
bool shift_percent_interval(const struct shift *shift, double *low, double *high);
/* Makes the interval reach at least so far to each side of the shift. */
void shift_widen(struct shift *shift, double margin);

/* The runs a side that would show a shift of that size nine times in ten, with this much noise. */
double shift_runs_needed(const struct shift *shift, double size, double risk);

/* The range of the medians of all stretches of a fifth of the runs, and of three at least. */
int wander_of(struct numbers numbers, double *range);

/* The shift from the earlier half of the runs to the later. Under 2% it does not count as real. */
int drift_of(struct numbers numbers, struct shift *drift);
