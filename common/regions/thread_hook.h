/*
 * The library that `measure -m` preloads, so that threads count from their start. It only wraps
 * pthread_create(), and does nothing until libcorewise is loaded and gives it a function to call.
 */
#pragma once

#include <stdbool.h>

#define THREAD_HOOK_FILE "libcorewise-threads.so"
#define THREAD_HOOK_SETTER "corewise_set_thread_hook"

/* Each new thread will call `hook` first. False if that cannot be done in this program. */
typedef bool thread_hook_setter(void (*hook)(void));
