#pragma once

#include <stddef.h>

/* Puts them in ascending order, in place, and gives them back. */
double *sort_numbers(double *numbers, size_t count);

/* There must be one number at least. */
static inline double median_of_sorted(const double *numbers, size_t count)
{
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}
