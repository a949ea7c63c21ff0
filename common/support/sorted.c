#include "support/sorted.h"

#include <stdlib.h>

#include "support/macros.h"

static int ascending(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

double *sort_numbers(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, ascending);
    return numbers;
}
