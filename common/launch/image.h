/* Inspects a program's file before it runs. This allocates nothing, so it may follow vfork(). */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The file that execvp() would run. */
bool image_find(const char *name, char path[PATH_MAX]);

/*
 * Whether the program, or a script's interpreter, starts without the loader and so takes no
 * preloaded library. False for a setuid program, which would lose its privileges under ptrace.
 */
bool image_is_static(const char *path);

/* Whether running it changes the caller's identity or capabilities, or it may not be read. */
bool image_is_guarded(const char *path);

/* The argument list that runs a program through the follower; the count includes its NULL. */
size_t image_follower_word_count(char *const *argv);
void image_follower_words(char **words, const char *follower, const char *path, char *const *argv);
