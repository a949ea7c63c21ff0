/* Splits a list of events as perf stat takes it, such as "{cycles,instructions}:u,page-faults". */
#pragma once

#include "support/arena.h"

struct listed_event {
    char *text;
    unsigned braces;       /* the number of the pair around it, from 1; or 0 */
    const char *modifiers; /* those after its braces, or "" */
};

struct event_list {
    struct listed_event *items;
    size_t count;
};

/* Fills a zeroed list. Fails on an empty event, and on braces that do not pair. */
int event_list_split(struct arena *arena, const char *text, struct event_list *list);

/* The slash that opens the terms of an event, or else the comma, brace or NUL that ends it. */
char *event_find_terms(char *text);
/* The first of these characters that is not between single quotes, or else the end. */
char *find_unquoted(char *text, const char *characters);
