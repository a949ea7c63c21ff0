#include "analysis/quantile.h"

#include "support/macros.h"

int ranked_descending(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;
    return x->number != y->number ? ORDER_OF(y->number, x->number) : ORDER_OF(x->index, y->index);
}

static void swap(struct ranked *a, struct ranked *b)
{
    struct ranked first = *a;
    *a = *b;
    *b = first;
}

/* Quickselect. The pivots jump about, since ranks often come in the order of their values. */
struct ranked select_descending(struct ranked *items, size_t count, size_t place)
{
    uint64_t state = count;
    for (size_t first = 0, last = count - 1; first < last;) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        swap(&items[first + (state >> 33) % (last - first + 1)], &items[last]);
        size_t split = first;
        for (size_t i = first; i < last; i++)
            if (ranked_descending(&items[i], &items[last]) < 0)
                swap(&items[i], &items[split++]);
        swap(&items[split], &items[last]);
        if (split == place)
            break;
        first = split < place ? split + 1 : first;
        last = split > place ? split - 1 : last;
    }
    return items[place];
}
