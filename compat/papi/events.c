/* Names and codes. A native event gets its code when its name is first seen. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/group.h"
#include "layer.h"

enum { MOST_NATIVES = 16384 };

static pthread_mutex_t natives_lock = PTHREAD_MUTEX_INITIALIZER;
static struct operand natives[MOST_NATIVES];
static _Atomic unsigned native_count;

static const struct operand *native_of(int code)
{
    unsigned index = (unsigned)(code ^ PAPI_NATIVE_MASK);
    return index < native_count ? &natives[index] : NULL;
}

/* The line of a table that holds a lone event or quantity; NULL for a group or a list. */
static const struct cw_value *lone_line(const struct cw_table *table, const char *name)
{
    const struct cw_table_info *info = cw_table_describe(table);
    bool is_quantity = info->metric_count > 1; /* the runtime is always there */
    if (strcmp(info->group, EVENT_LIST_NAME) != 0 ||
        (strpbrk(name, ",*?[") && (is_quantity || info->event_count > 1)))
        return NULL;
    return cw_table_value(table, is_quantity ? info->event_count : 0, CW_TOTAL);
}

static int add_native(const char *name)
{
    if (native_count == MOST_NATIVES)
        return fail(PAPI_ECOUNT);
    struct cw_counters *counters;
    int status = cw_counters_open(name, CW_COUNT_MULTIPLEX, &counters);
    if (status < 0)
        return fail_with(status);
    const struct cw_table *table;
    cw_counters_read(counters, &table);
    const struct cw_value *value = lone_line(table, name);
    char *typed = strdup(name), *line = value ? strdup(value->name) : NULL;
    cw_counters_close(counters);
    if (!typed || !line) {
        free(typed);
        free(line);
        return fail(value ? PAPI_ENOMEM : PAPI_ENOEVNT);
    }
    natives[native_count] = (struct operand){.typed = typed, .line = line};
    native_count++;
    return PAPI_OK;
}

static int native_code(const char *name, int *code)
{
    pthread_mutex_lock(&natives_lock);
    unsigned index = 0;
    while (index < native_count && strcmp(natives[index].typed, name) != 0)
        index++;
    int status = index < native_count ? PAPI_OK : add_native(name);
    pthread_mutex_unlock(&natives_lock);
    if (status == PAPI_OK)
        *code = PAPI_NATIVE_MASK | (int)index;
    return status;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    if (!name || !code)
        return fail(PAPI_EINVAL);
    TRY(need_library());
    for (int i = 0; i < PRESET_COUNT; i++) {
        if (strcasecmp(presets[i].name, name) == 0) {
            *code = PAPI_PRESET_MASK | i;
            return PAPI_OK;
        }
    }
    return native_code(name, code);
}

int PAPI_event_code_to_name(int code, char *name)
{
    const struct preset *preset = preset_of(code);
    const struct operand *native = native_of(code);
    if (!name)
        return fail(PAPI_EINVAL);
    if (!preset && !native)
        return fail(PAPI_ENOEVNT);
    int length = snprintf(name, PAPI_MAX_STR_LEN, "%s", preset ? preset->name : native->typed);
    return length < PAPI_MAX_STR_LEN ? PAPI_OK : fail(PAPI_EBUF);
}

int member_of(int code, struct set_member *member)
{
    const struct operand *native = native_of(code);
    if (native) {
        *member = (struct set_member){code, .first = *native};
        return PAPI_OK;
    }
    const struct preset *preset = preset_of(code);
    const struct preset_recipe *recipe = preset ? preset_recipe(preset) : NULL;
    if (!recipe)
        return fail(code & (PAPI_PRESET_MASK | PAPI_NATIVE_MASK) ? PAPI_ENOEVNT : PAPI_EINVAL);
    *member = (struct set_member){code,
                                  {.typed = recipe->first, .line = recipe->first},
                                  {.typed = recipe->second, .line = recipe->second},
                                  recipe->sign};
    return PAPI_OK;
}

int PAPI_query_event(int code)
{
    TRY(need_library());
    struct event_selection selection = {0};
    int status = selection_add(&selection, code);
    selection_clear(&selection);
    return status;
}

int PAPI_query_named_event(const char *name)
{
    int code = 0;
    TRY(PAPI_event_name_to_code(name, &code));
    return PAPI_query_event(code);
}

int PAPI_enum_event(int *code, int step)
{
    TRY(need_library());
    if (!code || step < PAPI_ENUM_EVENTS || step > PAPI_PRESET_ENUM_AVAIL)
        return fail(PAPI_EINVAL);
    if (!preset_of(*code))
        return fail(PAPI_ENOTPRESET);
    for (int next = step == PAPI_ENUM_FIRST ? PAPI_PRESET_MASK : *code + 1; preset_of(next);
         next++) {
        if (step != PAPI_PRESET_ENUM_AVAIL || PAPI_query_event(next) == PAPI_OK) {
            *code = next;
            return PAPI_OK;
        }
    }
    return fail(PAPI_ENOEVNT);
}
