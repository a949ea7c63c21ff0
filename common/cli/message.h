/* A tool's messages on stderr, folded to the width of a terminal, and its ways to exit. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "launch/ending.h"
#include "support/arena.h"

struct voice {
    const char *tool;
    int failure_status;
    bool quiet, verbose;
    const char *usage_hint; /* a likely cause of any error of usage, or NULL */
};

extern struct voice voice;

void say_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* Left out with -q. */
void say_note(const char *format, ...) PRINTF_LIKE(1, 2);
/* Only with -V. Never folded, since it may be a command to copy. */
void say_detail(const char *format, ...) PRINTF_LIKE(1, 2);

_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);
/* As die(), and points to --help. */
_Noreturn void die_usage(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void die_of_last_error(void);

/* Ends the tool with the library's message if a call failed. */
static inline int or_die(int result)
{
    if (result < 0)
        die_of_last_error();
    return result;
}

/* Ends the tool if an allocation failed. */
static inline void *allocated(const void *pointer)
{
    if (!pointer)
        die("out of memory");
    return (void *)pointer;
}

/* Memory and texts that last until the tool ends. */
extern struct arena lasting;
#define NEW(type, count) ((type *)allocated(ARENA_NEW(&lasting, type, count)))
#define APPEND(array, count) ((__typeof__(array))allocated(ARENA_APPEND(&lasting, array, count)))
#define PHRASE(...) ((const char *)allocated(arena_printf(&lasting, __VA_ARGS__)))

/* The status to end with: `status`, unless stdout lost something. */
int finish_stdout(int status);

/* True on a terminal, unless NO_COLOR is set. */
bool wants_colour(FILE *stream);
/* The terminal's width, or 80. */
unsigned line_width(FILE *stream);
/* Writes a paragraph from `column` on, folded at blanks to the line width with that indent. */
void write_folded(FILE *stream, unsigned column, const char *text);
