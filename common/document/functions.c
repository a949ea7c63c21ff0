#include "document/functions.h"

#include <stdlib.h>
#include <string.h>

#include "document/sheets.h"
#include "support/status.h"
#include "support/text.h"

enum { SHARE_COLUMN, MARGIN_COLUMN, FIRST_LINE_COLUMN };
enum { LONGEST_NAME = 44, LONGEST_LIBRARY = 20 };
enum { MOST_LIBRARIES_SHOWN = 10, MOST_SHOWN_IN_REGION = 5 };
/*
 * A row with less of the time, and of every event, is left to the sum of the rest. Beyond the first
 * few, so is one whose time is less than its error.
 */
static const double LEAST_SHARE = 0.002, NOTABLE_EVENT_SHARE = 0.1;

/* At most `most` bytes: the first `head`, an ellipsis, and the name's end. */
static const char *shortened(struct document *document, const char *name, size_t most, size_t head)
{
    size_t length = strlen(name), tail = length + head + 3 - most;
    if (length <= most || document->is_verbose || document->has_appendix)
        return name;
    /* Neither cut may fall within a character. */
    while (head && (name[head] & 0xC0) == 0x80)
        head--;
    while ((name[tail] & 0xC0) == 0x80)
        tail++;
    return document_text(document, "%.*s...%s", (int)head, name, name + tail);
}

const char *function_words(struct document *document, const char *name)
{
    return shortened(document, name, LONGEST_NAME, LONGEST_NAME / 3);
}

void fill_share(struct document *document, struct grid_cell *cells, const struct value *amount,
                double whole)
{
    if (!(whole > 0) || !status_has_number(amount->status))
        return;
    cells[0] = percent_cell(document, amount, 100 * amount->number / whole);
    cells[0].share = 100 * amount->number / whole;
    if (amount->margin)
        cells[1] = percent_cell(document, NULL, 100 * amount->margin / whole);
}

struct listed_function {
    size_t index; /* in the list */
    const struct topic *topic;
    double ns, margin;
    bool leads_event; /* it has much of some event, if little of the time */
};

static int compare_tables(const struct topic *a, const struct topic *b)
{
    int order = strverscmp(a->parent ? a->parent : "", b->parent ? b->parent : "");
    return order ? order : (int)a->sampled - (int)b->sampled;
}

static int by_table_then_time(const void *a, const void *b)
{
    const struct listed_function *x = a, *y = b;
    int order = compare_tables(x->topic, y->topic);
    if (order || x->ns != y->ns)
        return order ? order : ORDER_OF(y->ns, x->ns);
    return ORDER_OF(x->index, y->index);
}

static struct value total_of(const struct sheet *sheet, const char *name)
{
    const struct sheet_line *line = sheet_find_line(sheet, name);
    return line ? line->statistics[STAT_TOTAL] : (struct value){0};
}

static double amount_of(const struct value *value)
{
    return status_has_number(value->status) ? value->number : 0;
}

/* A list of events is shown by its events, and a group by its metrics. */
static bool gets_column(const struct topic *topic, const struct sheet_line *line)
{
    const struct group *group =
        &topic->rank_sections->run->groups[topic->rank_sections->section->group];
    if (line->kind == LINE_EVENT)
        return group->is_event_list && !line->is_restated && !line->is_helper;
    return line->role != ROLE_RUNTIME && line->role != ROLE_CPUS_USED;
}

static struct grid *add_grid(struct document *document, const struct topic *topic,
                             const struct sheet *sheet)
{
    bool of_libraries = topic->sampled == SAMPLED_LIBRARY;
    const char **titles = DOCUMENT_NEW(document, const char *, sheet->line_count + 3);
    size_t count = 0;
    titles[count++] = "time";
    titles[count++] = "+-";
    for (size_t i = 0; i < sheet->line_count; i++)
        if (gets_column(topic, &sheet->lines[i]))
            titles[count++] = document_text(document, "%s", sheet->lines[i].name);
    titles[count++] = "library";
    const char *subject = of_libraries ? "Libraries" : "Functions";
    document_add_chapter(
        document,
        topic->parent ? document_text(document, "%s in region %s, group %s, sampled", subject,
                                      topic->parent, topic->group)
                      : document_text(document, "%s of group %s, sampled", subject, topic->group),
        topic->parent ? CHAPTER_MINOR : CHAPTER_MAIN);
    struct grid *grid =
        document_add_grid(document, of_libraries ? "Library" : "Function", titles, count);
    grid->columns[count - 1].is_text = true;
    return grid;
}

static const char *label_of(struct document *document, const struct topic *topic)
{
    const char *name = name_without_prefix(topic->region);
    const char *suffix = topic->parent ? document_text(document, "@%s", topic->parent) : "";
    size_t length = strlen(name) - (text_ends_with(name, suffix) ? strlen(suffix) : 0);
    return function_words(document, document_text(document, "%.*s", (int)length, name));
}

static struct grid_row *add_row(struct document *document, struct grid *grid,
                                const struct topic *topic, const struct sheet *sheet, double all_ns)
{
    struct grid_row *row = document_add_row(document, grid, label_of(document, topic));
    const struct sheet_line *clock = sheet_find_line(sheet, PROFILE_CLOCK);
    if (clock)
        fill_share(document, row->cells + SHARE_COLUMN, &clock->statistics[STAT_TOTAL], all_ns);
    const char **scopes = scope_titles(document, sheet);
    for (size_t i = 0; clock && i < sheet->column_count; i++)
        row_add_bar(document, row, scopes[i], &clock->cells[i]);
    for (size_t column = FIRST_LINE_COLUMN; column + 1 < grid->column_count; column++) {
        struct value value = total_of(sheet, grid->columns[column].title);
        document_add_footnote(document, grid->columns[column].title, &value);
        if (status_has_number(value.status))
            row->cells[column] = value_cell(&value);
    }
    const char *library = topic->rank_sections->section->library;
    row->cells[grid->column_count - 1].text =
        library ? shortened(document, library, LONGEST_LIBRARY, LONGEST_LIBRARY - 3) : NULL;
    return row;
}

/* The events' sums over the table's rows tell which rows lead one. */
static void find_leaders(struct document *document, const struct function_list *list,
                         struct listed_function *rows, size_t count)
{
    const struct topic *topic = rows->topic;
    const struct group *group =
        &topic->rank_sections->run->groups[topic->rank_sections->section->group];
    size_t events = group->event_count;
    double *amounts = DOCUMENT_NEW(document, double, (count + 1) * events);
    double *sums = amounts + count * events;
    for (size_t i = 0; i < count; i++) {
        struct sheet sheet = list->sheet_of(list, rows[i].index);
        for (size_t event = 0; event < events; event++) {
            struct value value = total_of(&sheet, group->events[event].name);
            sums[event] += amount_of(&value);
            amounts[i * events + event] = amount_of(&value) - value.margin;
        }
    }
    for (size_t i = 0; i < count * events; i++)
        rows[i / events].leads_event |= amounts[i] > NOTABLE_EVENT_SHARE * sums[i % events];
}

static void describe_table(struct document *document, const struct function_list *list,
                           struct listed_function *rows, size_t count)
{
    const struct topic *first = rows->topic;
    size_t most = first->parent                       ? MOST_SHOWN_IN_REGION
                  : first->sampled == SAMPLED_LIBRARY ? MOST_LIBRARIES_SHOWN
                                                      : MOST_FUNCTIONS_SHOWN;
    bool has_details = list->describe && !document->in_appendix &&
                       (document->is_verbose || document->has_appendix);
    double all_ns = 0, rest_ns = 0;
    size_t rest = 0;
    for (size_t i = 0; i < count; i++)
        all_ns += rows[i].ns;
    find_leaders(document, list, rows, count);
    struct grid *grid = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct topic *topic = rows[i].topic;
        bool is_stand_in =
            topic->sampled == SAMPLED_FUNCTION && !topic->rank_sections->section->library;
        bool is_clear = i < MOST_SHOWN_IN_REGION || rows[i].ns > rows[i].margin;
        bool is_hot = ((i < most && is_clear) || is_stand_in) && rows[i].ns >= LEAST_SHARE * all_ns;
        if (grid && !is_hot && !rows[i].leads_event && !document->is_verbose) {
            rest_ns += rows[i].ns;
            rest++;
            continue;
        }
        struct sheet sheet = list->sheet_of(list, rows[i].index);
        grid = grid ? grid : add_grid(document, topic, &sheet);
        struct grid_row *row = add_row(document, grid, topic, &sheet, all_ns);
        if (has_details)
            row->chapter = list->describe(list, rows[i].index, &sheet);
    }
    if (rest_ns > 0)
        document_add_row(document, grid, document_text(document, "(%zu more)", rest))
            ->cells[SHARE_COLUMN] = percent_cell(document, NULL, 100 * rest_ns / all_ns);
}

void describe_functions(struct document *document, const struct function_list *list)
{
    struct listed_function *rows = DOCUMENT_NEW(document, struct listed_function, list->count);
    for (size_t i = 0; i < list->count; i++) {
        struct sheet sheet = list->sheet_of(list, i);
        struct value time = total_of(&sheet, PROFILE_CLOCK);
        rows[i] = (struct listed_function){i, list->topics[i], .ns = amount_of(&time),
                                           .margin = time.margin};
    }
    qsort(rows, list->count, sizeof *rows, by_table_then_time);
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && compare_tables(rows[first].topic, rows[end].topic) == 0)
            end++;
        describe_table(document, list, rows + first, end - first);
    }
}
