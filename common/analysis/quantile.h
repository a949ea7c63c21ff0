/* Finds the n-th highest of many numbers exactly, in linear time. */
#pragma once

#include <stddef.h>

struct ranked {
    double number;
    size_t index; /* tells equal numbers apart: the lower comes first */
};

/* For qsort(): the highest first. */
int ranked_descending(const void *a, const void *b);

/* The item that sorting would put at that place. It moves there, with all higher ones before it. */
struct ranked select_descending(struct ranked *items, size_t count, size_t place);
