/* The GPUs that a program can use, in the order in which its runtime numbers them. */
#pragma once

#include "events/sensor.h"
#include "machine/machine.h"

struct gpu {
    const struct device *device;
    const char *uuid; /* as the runtime's variables name it; "" if unknown */
    void *handle;     /* NVML's */
    bool is_slice;    /* a MIG instance, which only its UUID can name */
    unsigned slice;   /* the id of its GPU instance */
    struct gap gap;   /* why the driver cannot reach it */
};

struct gpu_list {
    struct gpu *items;
    size_t count;
    struct gap gap; /* why it is not known */
};

/*
 * Keeps those that the value of a variable such as CUDA_VISIBLE_DEVICES names, in its order: by
 * index, or by enough of a UUID to tell it from the others. As in the runtimes, the first word that
 * names none ends the list. NULL keeps all. Gives 1 if an index was used.
 */
int gpu_list_narrow(struct arena *arena, struct gpu_list *list, const char *value);
