/*
 * The tables that apply to one CPU: that of a tree of perf's JSON files, if the user has one, and
 * behind it the built-in one. A tree's file is parsed only when it has what is asked for.
 */
#pragma once

#include "data/builtin.h"
#include "events/table_json.h"
#include "machine/machine.h"

struct tables {
    const struct builtin_table *builtin; /* or NULL */
    const char *tree;                    /* its architecture's folder, or NULL */
    const char *folder;                  /* the CPU's in the tree, or NULL */
    struct json_reader reader;
    struct table_file *unparsed; /* without text once it is parsed */
    size_t file_count;
    struct table parsed;
};

/* Fails unless the folder holds a tree for that architecture, or one CPU's files. */
int tables_check_folder(struct arena *arena, const char *folder,
                        const struct cpu_identity *identity);

/*
 * `folder` is the user's choice; with NULL, the folders of the user's own files are searched.
 * `name` is that of the CPU's table if its CPU file knows better than the map file, else NULL.
 */
int tables_load(struct arena *arena, const char *folder, const struct cpu_identity *identity,
                const char *name, struct tables *tables);
void tables_release(struct tables *tables);

/* Gives the entries of the event that has a name like this, in the arena. */
int tables_find_event(struct tables *tables, struct arena *arena, const char *name,
                      struct table *found);
/* Gives all events, in the arena. The first `described` are the tree's. */
int tables_list_events(struct tables *tables, struct arena *arena, struct table *all,
                       size_t *described);
/* A metric's name in a report, with its kind of core and its unit; NULL if memory runs out. */
const char *table_metric_title(struct arena *arena, const struct table_metric *metric);
/* Makes sure that `parsed` has all the metrics. */
int tables_need_metrics(struct tables *tables);
