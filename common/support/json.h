/* Builds JSON with jansson, so that running out of memory needs one check, at the end. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Adds to an array. Gives NULL, and frees both, if either is NULL or memory runs out. */
json_t *appended(json_t *array, json_t *item);
/* The same for an object. */
json_t *with_member(json_t *object, const char *key, json_t *member);
/* An array of numbers, such as a list of CPUs. */
json_t *numbers_to_json(const unsigned *numbers, size_t count);

/*
 * An object whose last member is a list of any length. It is written item by item, since jansson's
 * tree takes ten times the memory of its text. Each call frees what it is given, and takes NULL for
 * memory having run out.
 */
struct json_list {
    FILE *stream;
    size_t flags;
    bool is_one_line; /* no line end stands between the items */
    bool has_items;
};

/* Writes the members of `head`, of which there must be one at least, and opens the list. */
int list_open(struct json_list *list, json_t *head, const char *key);
/* The same in two steps, between which the caller may write members that start with a comma. */
int list_open_head(struct json_list *list, json_t *head);
void list_open_items(struct json_list *list, const char *key);
int list_add(struct json_list *list, json_t *item);
/* Makes way for an item that is such an object itself, and gives the writer for it. */
struct json_list list_add_nested(struct json_list *list);
void list_close(const struct json_list *list);

/* Writes the members of an object without its brackets, and frees it. */
int dump_members(FILE *stream, json_t *object);

/* Writes a document and a line end, and frees it. NULL stands for memory having run out. */
int dump_document(FILE *stream, json_t *document, size_t flags);
