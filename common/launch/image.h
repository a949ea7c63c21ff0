/* Inspects a program's file before it runs. This allocates nothing, so it may follow vfork(). */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The file that execvp() would run. */
bool image_find(const char *name, char path[PATH_MAX]);

/* How the threads of a program, or of a script's interpreter, can be reached. */
enum image_kind {
    IMAGE_DYNAMIC,   /* by a preloaded library; also a file that tells us nothing */
    IMAGE_STATIC,    /* by ptrace; not a setuid program, which would lose its privileges */
    IMAGE_STATIC_GO, /* the same, but its runtime is a managed one */
    IMAGE_FOREIGN,   /* not at all: its loader (32-bit, or musl's) cannot load our libraries */
};

enum image_kind image_kind(const char *path);

/* Whether a follower places the threads of such a program. */
static inline bool image_needs_follower(enum image_kind kind, bool per_thread)
{
    return kind == IMAGE_STATIC || (kind == IMAGE_STATIC_GO && per_thread);
}

/* Whether Go's linker made this program, static or not. */
bool image_is_go(const char *path);

/* Whether the file has these bytes, as it has its run path and the names of its libraries. */
bool image_mentions(const char *path, const char *text, size_t length);

/*
 * Whether this is GROMACS with thread counts on its command line. It ends with an error if
 * OMP_NUM_THREADS says otherwise, so it must not get our default for that variable.
 */
bool image_has_thread_counts(char *const *argv);

/* Whether running it changes the caller's identity or capabilities, or it may not be read. */
bool image_is_guarded(const char *path);

/* The argument list that runs a program through the follower; the count includes its NULL. */
size_t image_follower_word_count(char *const *argv);
void image_follower_words(char **words, const char *follower, const char *path, char *const *argv);
