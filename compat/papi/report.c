/* The high-level calls' JSON, in which every value is a string. */
#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "high_level.h"
#include "support/job.h"
#include "support/text.h"

enum { KEY_SIZE = 32 };

struct report_column {
    char name[PAPI_MAX_STR_LEN];
    bool instant;
};

struct report_columns {
    struct report_column columns[SAMPLE_EVENTS + MOST_MEMBERS];
    int count;
};

static json_t *value_at(const struct report_columns *layout, int column,
                        const struct region_pass *pass, const struct region_sample *sample)
{
    if (column >= SAMPLE_EVENTS && (sample->lost || pass->begin->lost))
        return json_null();
    long long origin = layout->columns[column].instant ? 0 : pass->begin->values[column];
    return json_sprintf("%lld", sample->values[column] - origin);
}

static json_t *values_of(const struct report_columns *layout, int column,
                         const struct region_pass *pass)
{
    json_t *whole = value_at(layout, column, pass, pass->end);
    if (!pass->begin->next)
        return whole;
    json_t *values = json_pack("{so}", "region_value", whole);
    int number = 0;
    for (const struct region_sample *sample = pass->begin->next; sample; sample = sample->next) {
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "read_%d", ++number);
        json_object_set_new(values, key, value_at(layout, column, pass, sample));
    }
    return values;
}

static void set_numbered(json_t *object, size_t number, json_t *value)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%zu", number);
    json_object_set_new(object, key, value);
}

static json_t *regions_of(const struct report_columns *layout, struct journal *journal)
{
    json_t *regions = json_object();
    pthread_mutex_lock(&journal->lock);
    for (size_t i = 0; i < journal->pass_count; i++) {
        const struct region_pass *pass = &journal->passes[i];
        const char *name = text_printable(&journal->arena, pass->name);
        if (!name || !pass->ended) {
            fprintf(stderr, "PAPI-HL Warning: leaving out region %s, which did not end\n",
                    name ? name : "");
            continue;
        }
        json_t *region = json_pack("{ss so}", "name", name, "parent_region_id",
                                   json_sprintf("%d", pass->parent));
        for (int column = 0; column < layout->count; column++)
            json_object_set_new(region, layout->columns[column].name,
                                values_of(layout, column, pass));
        set_numbered(regions, i, region);
    }
    pthread_mutex_unlock(&journal->lock);
    return json_pack("{so}", "regions", regions);
}

static json_t *document_of(const struct chosen_events *choice, struct journal *journals)
{
    struct report_columns layout = {{{"cycles", false}, {"real_time_nsec", false}}, SAMPLE_EVENTS};
    json_t *definitions = json_object(), *threads = json_object();
    for (int i = 0; i < choice->count; i++) {
        struct report_column *column = &layout.columns[layout.count++];
        SET_TEXT(column->name, choice->names[i]);
        column->instant = choice->instant[i];
        json_object_set_new(definitions, column->name,
                            json_pack("{ss ss}", "component", choice->components[i], "type",
                                      column->instant ? "instant" : "delta"));
    }
    for (struct journal *journal = journals; journal; journal = journal->next)
        set_numbered(threads, json_object_size(threads), regions_of(&layout, journal));
    const PAPI_hw_info_t *cpu = PAPI_get_hardware_info();
    cpu = cpu ? cpu : &(PAPI_hw_info_t){.model_string = "unknown"};
    json_t *version = json_sprintf("%d.%d.0.0", PAPI_VERSION_MAJOR(papi_release),
                                   PAPI_VERSION_MINOR(papi_release));
    return json_pack("{so ss so so so so}", "papi_version", version, "cpu_info", cpu->model_string,
                     "max_cpu_rate_mhz", json_sprintf("%d", cpu->cpu_max_mhz), "min_cpu_rate_mhz",
                     json_sprintf("%d", cpu->cpu_min_mhz), "event_definitions", definitions,
                     "threads", threads);
}

/* A folder that cannot be made shows when the file is written. */
static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static void name_folder(char path[static PATH_MAX])
{
    const char *parent = secure_getenv("PAPI_OUTPUT_DIRECTORY");
    snprintf(path, PATH_MAX, "%s/papi_hl_output", parent && *parent ? parent : ".");
}

void report_set_aside_earlier(void)
{
    char path[PATH_MAX], stamp[KEY_SIZE], aside[PATH_MAX + 2 * KEY_SIZE];
    struct stat folder;
    struct tm time;
    name_folder(path);
    if (lstat(path, &folder) < 0 || !S_ISDIR(folder.st_mode) ||
        !localtime_r(&folder.st_mtime, &time))
        return;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &time);
    snprintf(aside, sizeof aside, "%s-%s", path, stamp);
    /* Of a job's ranks, the first moves it and the others find it gone. */
    for (int copy = 2; rename(path, aside) < 0 && (errno == ENOTEMPTY || errno == EEXIST); copy++)
        snprintf(aside, sizeof aside, "%s-%s.%d", path, stamp, copy);
}

static void print(const json_t *document, FILE *stream)
{
    json_dumpf(document, stream, JSON_INDENT(2));
    fputc('\n', stream);
}

void report_write(const struct chosen_events *choice, struct journal *journals)
{
    json_t *document = document_of(choice, journals);
    char folder[PATH_MAX], path[PATH_MAX + KEY_SIZE];
    name_folder(folder);
    snprintf(path, sizeof path, "%s/rank_%06d.json", folder,
             job_rank() >= 0 ? job_rank() : (int)getpid());
    make_folders_above(path);
    if (json_dump_file(document, path, JSON_INDENT(2)) < 0) {
        fprintf(stderr, "PAPI-HL Error: cannot write %s: %s\n", path, strerror(errno));
        print(document, stderr);
    }
    if (secure_getenv("PAPI_REPORT")) {
        puts("\nPAPI-HL Output:");
        print(document, stdout);
    }
    json_decref(document);
}
