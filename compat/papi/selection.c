/* The events of one PAPI event set, on counters that are reopened whenever it changes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layer.h"
#include "support/status.h"

/* The names for cw_counters_open(), each once. NULL when memory runs out. */
static char *list_names(const struct event_selection *selection)
{
    const struct operand *listed[2 * MOST_MEMBERS];
    size_t count = 0, size;
    char *text;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (int i = 0; i < 2 * selection->count; i++) {
        const struct set_member *member = &selection->members[i / 2];
        const struct operand *next = i % 2 ? &member->second : &member->first;
        bool wanted = next->typed;
        for (size_t j = 0; wanted && j < count; j++)
            wanted = strcmp(listed[j]->typed, next->typed) != 0;
        if (!wanted)
            continue;
        fprintf(stream, "%s%s", count ? "," : "", next->typed);
        listed[count++] = next;
    }
    fclose(stream);
    return text;
}

/* A quantity's line follows the events, one of which may have its name. */
static int find_value(const struct cw_table *table, struct operand *operand)
{
    const struct cw_table_info *info = cw_table_describe(table);
    for (int line = info->event_count + info->metric_count; line--;) {
        operand->value = cw_table_value(table, line, CW_TOTAL);
        if (strcmp(operand->value->name, operand->line) == 0)
            return PAPI_OK;
    }
    return fail(PAPI_ECNFLCT);
}

static int open_counters(struct event_selection *selection)
{
    char *names = list_names(selection);
    if (!names)
        return fail(PAPI_ENOMEM);
    int status = cw_counters_open(names, selection->flags | CW_COUNT_STRICT, &selection->counters);
    free(names);
    if (status < 0)
        return fail_with(status);
    const struct cw_table *table;
    cw_counters_read(selection->counters, &table);
    for (int i = 0; i < selection->count; i++) {
        struct set_member *member = &selection->members[i];
        TRY(find_value(table, &member->first));
        if (member->sign)
            TRY(find_value(table, &member->second));
    }
    return PAPI_OK;
}

static int replace(struct event_selection *selection, struct event_selection *draft)
{
    draft->counters = NULL;
    int status = draft->count ? open_counters(draft) : PAPI_OK;
    cw_counters_close(status < 0 ? draft->counters : selection->counters);
    if (status == PAPI_OK)
        *selection = *draft;
    return status;
}

static int index_of(const struct event_selection *selection, int code)
{
    for (int i = 0; i < selection->count; i++)
        if (selection->members[i].code == code)
            return i;
    return -1;
}

int selection_add(struct event_selection *selection, int code)
{
    if (index_of(selection, code) >= 0)
        return fail(PAPI_ECNFLCT);
    if (selection->count == MOST_MEMBERS)
        return fail(PAPI_ECOUNT);
    struct event_selection draft = *selection;
    TRY(member_of(code, &draft.members[draft.count++]));
    return replace(selection, &draft);
}

int selection_remove(struct event_selection *selection, int code)
{
    int index = index_of(selection, code);
    if (index < 0)
        return fail(PAPI_EINVAL);
    struct event_selection draft = *selection;
    memmove(&draft.members[index], &draft.members[index + 1],
            (size_t)(--draft.count - index) * sizeof *draft.members);
    return replace(selection, &draft);
}

int selection_reopen(struct event_selection *selection)
{
    struct event_selection draft = *selection;
    return replace(selection, &draft);
}

void selection_clear(struct event_selection *selection)
{
    cw_counters_close(selection->counters);
    selection->counters = NULL;
    selection->count = 0;
}

/*
 * PAPI's values have no status. The call fails for one that is missing, or scaled although the
 * program did not ask for multiplexing. A partial one is handed over, with one warning.
 */
static long long whole_number(const struct event_selection *selection, struct operand *operand,
                              int *status)
{
    const struct cw_value *value = operand->value;
    bool is_partial = value->status == CW_STATUS_PARTIAL;
    bool scaled = value->status == CW_STATUS_SCALED || (is_partial && value->coverage < 1);
    if (!status_has_number(value->status) || (scaled && !(selection->flags & CW_COUNT_MULTIPLEX)))
        *status = fail(PAPI_ECLOST);
    if (is_partial && value->note && !operand->has_warned)
        fprintf(stderr, "PAPI Warning: %s is partial: %s\n", value->name, value->note);
    operand->has_warned |= is_partial;
    if (value->count || isnan(value->number))
        return (long long)value->count;
    return (long long)(value->number + 0.5);
}

static int deliver(struct event_selection *selection, bool adding, long long *values)
{
    const struct cw_table *table;
    int status = (adding ? cw_counters_lap : cw_counters_read)(selection->counters, &table);
    if (status < 0)
        return fail_with(status);
    for (int i = 0; i < selection->count; i++) {
        struct set_member *member = &selection->members[i];
        long long value = whole_number(selection, &member->first, &status);
        if (member->sign)
            value += member->sign * whole_number(selection, &member->second, &status);
        values[i] = adding ? values[i] + value : value;
    }
    return status;
}

int selection_read(struct event_selection *selection, long long *values)
{
    return deliver(selection, false, values);
}

int selection_accumulate(struct event_selection *selection, long long *sums)
{
    return deliver(selection, true, sums);
}
