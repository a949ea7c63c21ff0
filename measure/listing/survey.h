/* What the listings share. Each builds a JSON object, from which its text and CSV are drawn. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "cli/options.h"
#include "events/inventory.h"
#include "events/plan.h"

struct event_survey {
    const struct cw_machine *machine;
    struct catalog *catalog;
    struct plan_request request; /* as the options have it */
    bool cpu_wide;
    const char *search; /* of -E, or NULL */
};

struct listing {
    /* Adds its members to the root object. */
    void (*gather)(const struct event_survey *survey, json_t *root);
    void (*write_text)(FILE *stream, const json_t *root);
    struct texts columns; /* of its CSV */
    const char *rows;     /* the array with an object for each row; NULL for a plan */
};

extern const struct listing group_listing, event_listing, help_listing, plan_listing;

/* Plans the request and, on this machine, finds out what this user may open of it. */
int survey_try(const struct event_survey *survey, const struct plan_request *request,
               const struct plan **plan);

/* A JSON string, or null for NULL. Files and sysfs may hold any bytes. */
json_t *text_json(const char *text);
/* Adds "status", "reason" and "remedy", all null if there is no gap, and gives the object. */
json_t *with_gap(json_t *object, struct gap gap);

/* A member that is a string, or NULL. */
const char *text_at(const json_t *object, const char *key);
#define FOR_EACH_IN(item, object, key)                                                             \
    for (size_t item##_index = 0;                                                                  \
         ((item) = json_array_get(json_object_get(object, key), item##_index)); item##_index++)

/* Each cell is the member of that name in the first object that has one; NULL ends `objects`. */
void csv_write_members(FILE *stream, const struct texts *columns, const json_t *const *objects);

/* The CPU, the file that describes it, and what was assumed. */
void print_cpu(FILE *stream, const json_t *root);
/* A name, and beside or below it a text that is folded from the column on. */
void print_entry(FILE *stream, unsigned column, const char *name, const char *text);

/* The reasons that a listing refers to by number. Zeroed is empty. */
struct reasons {
    const json_t **gaps;
    size_t count;
};

/* The text, with a mark such as [2] if the object has a "reason". */
const char *reasons_mark(struct reasons *reasons, const char *text, const json_t *gap);
void reasons_print(FILE *stream, const struct reasons *reasons);
