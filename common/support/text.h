/* Reading and writing text the same way in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "support/arena.h"

/* Walks the lines of a file in place, past a byte-order mark and with any kind of line end. */
struct lines {
    char *rest;
    unsigned number; /* of the line last returned, from 1 */
};

struct lines lines_of(char *text);
/* The next line without its trailing blanks, or NULL at the end. */
char *lines_next(struct lines *lines);

/* Cuts blanks from both ends, in place. */
char *text_trim(char *text);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Whether a list such as "a b" or "a:b" has the whole item, and not just a part of a longer one. */
bool text_has_item(const char *list, const char *separators, const char *item);

/* The decimal number after a label such as "MemFree:"; 0 if the text lacks the label. */
uint64_t text_number_after(const char *text, const char *label);

/* A number in a task's stat file in /proc, by its field as proc(5) counts them; 0 if absent. */
uint64_t text_stat_field(const char *stat, int field);
/* Copies the task's name from that file and gives its state, such as 'R'; 0 if it is cut short. */
char text_stat_name(const char *stat, char *name, size_t size);
/* The whole text as a decimal or 0x-hexadecimal number, with no sign. */
bool text_to_u64(const char *text, uint64_t *value);
/* strtod() with a decimal point, whatever the program's locale. */
double text_scan_double(const char *text, char **end);
/* The whole text as a finite number. */
bool text_to_double(const char *text, double *value);
/* snprintf() with a decimal point, whatever the program's locale. */
int text_format(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/*
 * A copy that is safe in a terminal, in JSON and in XML: broken UTF-8, controls, noncharacters and
 * what changes a line's direction appear as \xNN. Doing it twice changes nothing more.
 */
char *text_printable(struct arena *arena, const char *text);
/* As arena_keep_text(), with such a copy. */
int text_keep_printable(struct arena *arena, const char **text);
/* A NULL-terminated argument list as one line that a POSIX shell splits back into it. */
char *text_shell_line(struct arena *arena, const char *const *words);
/* The same for a person to copy: a word that is not safe to print is written as $'...'. */
char *text_printable_shell_line(struct arena *arena, const char *const *words);

/* Writes a paragraph from `column` on, folded at blanks to the width with that indent. */
void text_write_folded(FILE *stream, size_t width, unsigned column, const char *text);
