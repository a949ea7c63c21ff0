/*
 * The library that all adapters stand on. It loads libcorewise and gets its calls. It is also the
 * tool that Kokkos loads, and shows the library each thread as it starts (regions/thread_hook.h).
 */
#pragma once

#include "regions/adapter.h"

#define ADAPTER_BASE_FILE "libcorewise-auto.so"
#define EXPORTED __attribute__((visibility("default")))
/* The adapters are preloaded, so their variables need no look-up. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* They do nothing until libcorewise is there. */
EXPORTED extern const struct adapter_calls *corewise_adapter_calls;
#define MARKERS __atomic_load_n(&corewise_adapter_calls, __ATOMIC_ACQUIRE)

enum { DEEPEST_LABEL = 16 };

/* The Kokkos kernels and regions that a thread is in, from the outermost on. */
struct open_labels {
    struct automatic_region *regions[DEEPEST_LABEL]; /* NULL for one that is not counted */
    unsigned depth;                                  /* may exceed the array */
};

EXPORTED const struct open_labels *corewise_open_labels(void);
