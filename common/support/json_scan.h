/*
 * Reads JSON in one pass, without building a tree: jansson's takes ten times the memory of its
 * text, and most of the time of reading a job. What the caller passes over is only checked for its
 * quotes and the number of its brackets.
 *
 *   TRY(json_scan_open(scan, '{', "a row"));
 *   while ((more = json_scan_member(scan, &key)) > 0)
 *       TRY(word_is(key, "n") ? json_scan_count(scan, "a count", &n) : json_scan_skip(scan));
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "support/arena.h"

/* Set the first three members, and zero the rest. The text needs no zero at its end. */
struct json_scan {
    const char *at, *end;
    struct arena *scratch; /* for strings that have escapes */
    bool has_opened;       /* so no comma comes next */
    /* After a failure: the text is no JSON at `at`, and is cut short if that is its end. */
    bool is_broken;
};

/* A string's content, with no zero at its end. */
struct json_word {
    const char *text;
    size_t length;
};

static inline bool word_is(struct json_word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, strlen(text)) == 0;
}

/* The first character of what comes next, or 0 at the end of the text. */
char json_scan_peek(struct json_scan *scan);
/* Passes a null, if that comes next. */
bool json_scan_null(struct json_scan *scan);
int json_scan_skip(struct json_scan *scan);

/* Each of these fails with "`what` is malformed" if a value of another type comes next. */
int json_scan_open(struct json_scan *scan, char bracket, const char *what);
int json_scan_word(struct json_scan *scan, const char *what, struct json_word *word);
int json_scan_number(struct json_scan *scan, const char *what, double *number);
/* A whole number from 0 up, which may stand in quotes. A null leaves `count` as it is. */
int json_scan_count(struct json_scan *scan, const char *what, uint64_t *count);
/* Any value, as jansson's tree. */
int json_scan_tree(struct json_scan *scan, json_t **json);

/* Each gives 1 before a value of the object or list at hand, and 0 once it has passed its end. */
int json_scan_member(struct json_scan *scan, struct json_word *key);
int json_scan_item(struct json_scan *scan);
