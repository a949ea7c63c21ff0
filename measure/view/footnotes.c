#include "view/footnotes.h"

#include <string.h>

#include "cli/message.h"
#include "support/status.h"
#include "view/view.h"
#include "view/words.h"

enum { MOST_NOTES = 256, NAMES_ANNOUNCED = 3, NAMES_LISTED = 24 };

/* Remedies that stand just above on stderr need not be repeated there. */
static struct footnotes announced;

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static struct footnote *find(const struct footnotes *footnotes, enum cw_status status,
                             const char *text)
{
    for (size_t i = 0; i < footnotes->count; i++)
        if (footnotes->notes[i].status == status && same_text(footnotes->notes[i].text, text))
            return &footnotes->notes[i];
    return NULL;
}

static const char *copied(struct arena *arena, const char *text)
{
    return text ? allocated(arena_strdup(arena, text)) : NULL;
}

static size_t length_without_unit(const char *name)
{
    const char *unit = strstr(name, " [");
    return unit ? (size_t)(unit - name) : strlen(name);
}

void footnotes_add(struct footnotes *footnotes, const char *name, const struct value *value)
{
    bool has_number = status_has_number(value->status);
    footnotes->has_scaled |= has_number && value->coverage < 1;
    if (!value->status || value->status == CW_STATUS_UNDEFINED || (has_number && !value->note))
        return;
    struct arena *arena = &footnotes->arena;
    enum cw_status status = has_number ? CW_STATUS_MEASURED : value->status;
    struct footnote *note = find(footnotes, status, value->note);
    if (!note && footnotes->count == MOST_NOTES)
        return;
    if (!note) {
        note = allocated(ARENA_APPEND(arena, footnotes->notes, footnotes->count));
        *note = (struct footnote){status, copied(arena, value->note),
                                  .remedy = copied(arena, value->remedy)};
    }
    size_t length = length_without_unit(name);
    for (size_t i = 0; i < note->name_count; i++)
        if (strncmp(note->names[i], name, length) == 0 && !note->names[i][length])
            return;
    *(const char **)allocated(ARENA_APPEND(arena, note->names, note->name_count)) =
        allocated(arena_strndup(arena, name, length));
}

static void add_line(struct footnotes *footnotes, const struct sheet *sheet,
                     const struct sheet_line *line)
{
    footnotes_add(footnotes, line->name, &line->statistics[STAT_TOTAL]);
    for (size_t i = 0; i < sheet->column_count; i++)
        footnotes_add(footnotes, line->name, &line->cells[i]);
}

static bool is_told_by_metric(const struct sheet *sheet, const struct value *total)
{
    for (size_t i = 0; total->note && i < sheet->line_count; i++) {
        const struct value *other = &sheet->lines[i].statistics[STAT_TOTAL];
        if (sheet->lines[i].kind == LINE_METRIC && other->note &&
            status_has_number(other->status) == status_has_number(total->status) &&
            strstr(other->note, total->note))
            return true;
    }
    return false;
}

void footnotes_add_sheet(struct footnotes *footnotes, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        if (line->kind == LINE_METRIC || !is_told_by_metric(sheet, &line->statistics[STAT_TOTAL]))
            add_line(footnotes, sheet, line);
    }
}

static const char *name_list(struct arena *arena, const struct footnote *note, size_t most)
{
    size_t shown = note->name_count <= most + 1 ? note->name_count : most;
    const char *list = note->names[0];
    for (size_t i = 1; i < shown; i++)
        list = format_text(arena, "%s, %s", list, note->names[i]);
    return shown == note->name_count
               ? list
               : format_text(arena, "%s and %zu more", list, note->name_count - shown);
}

const char *footnote_sentence(struct arena *arena, const struct footnote *note, size_t most_names,
                              bool with_remedy)
{
    const char *text = note->text ? note->text : "no reason was recorded";
    const char *stop = *text && text[strlen(text) - 1] == '.' ? "" : ".";
    with_remedy = with_remedy && note->remedy;
    return format_text(arena, "%s: %s%s%s%s", name_list(arena, note, most_names), text, stop,
                       with_remedy ? " " : "", with_remedy ? note->remedy : "");
}

void footnotes_print(FILE *stream, struct footnotes *footnotes)
{
    if (footnotes->count || footnotes->has_scaled)
        putc('\n', stream);
    if (footnotes->has_scaled)
        print_fact(stream, "scaled", "~ marks what was counted part of the time and extrapolated.");
    for (size_t i = 0; i < footnotes->count; i++) {
        const struct footnote *note = &footnotes->notes[i];
        bool is_caveat = note->status == CW_STATUS_MEASURED;
        bool is_known = stream == stderr && find(&announced, note->status, note->text);
        print_fact(stream, is_caveat ? "note" : cw_status_name(note->status),
                   footnote_sentence(&footnotes->arena, note,
                                     is_caveat ? NAMES_ANNOUNCED : NAMES_LISTED, !is_known));
    }
    arena_release(&footnotes->arena);
    *footnotes = (struct footnotes){0};
}

static bool add_if_ruled_out(struct footnotes *gaps, const char *name, const struct value *value)
{
    if (status_is_gap(value->status))
        footnotes_add(gaps, name, value);
    return status_is_gap(value->status);
}

static void add_prospects(struct footnotes *gaps, const struct group *group)
{
    struct values values;
    or_die(evaluate_prospects(&gaps->arena, group, &values));
    for (size_t i = 0; i < group->metric_count; i++)
        add_if_ruled_out(gaps, group->metrics[i].name, &values.metrics[i]);
    size_t told_by_metrics = gaps->count;
    for (size_t i = 0; i < group->event_count; i++) {
        const struct footnote *note = find(gaps, values.events[i].status, values.events[i].note);
        if (!note || note >= gaps->notes + told_by_metrics)
            add_if_ruled_out(gaps, group->events[i].name, &values.events[i]);
    }
}

size_t view_announce_gaps(const struct group *groups, size_t group_count)
{
    struct footnotes gaps = {0};
    for (size_t i = 0; i < group_count; i++)
        add_prospects(&gaps, &groups[i]);
    for (size_t i = 0; i < gaps.count && !voice.quiet; i++) {
        const struct footnote *note = &gaps.notes[i];
        if (find(&announced, note->status, note->text))
            continue;
        print_fact(stderr, voice.tool,
                   format_text(&gaps.arena, "cannot count %s",
                               footnote_sentence(&gaps.arena, note, NAMES_ANNOUNCED, true)));
        footnotes_add(&announced, "", &(struct value){.status = note->status, .note = note->text});
    }
    arena_release(&gaps.arena);
    return gaps.count;
}
