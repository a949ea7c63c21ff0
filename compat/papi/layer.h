/* What the parts of libpapi share. Functions return PAPI's codes. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "counting/layer_calls.h"
#include "papi.h"
#include "support/macros.h"

/* The PAPI_VERSION whose layouts this library has. The rest of the code is built for 7.0. */
extern const int papi_release;

enum { MOST_MEMBERS = 128 }; /* of an event set */

/* NULL if libcorewise is of another build; PAPI_library_init() then fails. */
extern const struct layer_calls *engine;

/* Each notes a failure for PAPI_perror() and returns its code; the last is for libcorewise's. */
int fail(int code);
int fail_because(int code, const char *format, ...) PRINTF_LIKE(2, 3);
int fail_with(int negative_errno);
/* The calling thread's last failure in words. */
const char *failure_text(void);

int need_library(void);
/* Of a component that exists. The site's rapl takes the place of ours where that cannot count. */
bool component_is_borrowed(int component);

/* Fills an array of characters, with as much as fits. NULL is an empty text. */
#define SET_TEXT(array, text) set_text(array, sizeof(array), text)
void set_text(char *array, size_t size, const char *text);

/* For handles, and for what is looked up once and kept. A forked child finds them open. */
extern struct table_locks {
    pthread_mutex_t handles, natives, components, libraries;
} table_locks;

/* The kernel's id for the calling thread. */
pid_t thread_number(void);
/* Whether that thread cannot be in the middle of another call. */
bool thread_is_caller_or_gone(pid_t thread);

/* Makes the calling thread known to PAPI_list_threads(). */
int thread_enrol(void);
/* For PAPI_shutdown(). */
void threads_forget(void);
void event_sets_forget(void);
void rates_forget(void);

bool threads_are_identified(void);

/* The highest clock of the first CPU, or the best that is known in its place. */
int cpu_max_mhz(void);
