#include "document/footnotes.h"

#include <string.h>

#include "support/error.h"
#include "support/status.h"

/* It matters more which values are missing than which ones have a caveat. */
enum { MOST_NOTES = 256, NAMES_OF_CAVEAT = 3, NAMES_OF_GAP = 12 };

struct footnote *footnotes_find(const struct footnotes *footnotes, enum cw_status status,
                                const char *text)
{
    for (size_t i = 0; i < footnotes->count; i++) {
        struct footnote *note = &footnotes->notes[i];
        if (note->status == status &&
            (note->text && text ? strcmp(note->text, text) == 0 : note->text == text))
            return note;
    }
    return NULL;
}

static int add_name(struct arena *arena, struct footnote *note, const char *name)
{
    size_t length = name_length_without_unit(name);
    for (size_t i = 0; i < note->name_count; i++)
        if (strncmp(note->names[i], name, length) == 0 && !note->names[i][length])
            return 0;
    const char **slot = ARENA_APPEND(arena, note->names, note->name_count);
    return slot && (*slot = arena_strndup(arena, name, length)) ? 0 : error_no_memory();
}

int footnotes_add(struct footnotes *footnotes, const char *name, const struct value *value)
{
    bool has_number = status_has_number(value->status);
    bool is_whole = has_number && value->status != CW_STATUS_PARTIAL;
    footnotes->has_scaled |= has_number && value->coverage < 1;
    if (!value->status || value->status == CW_STATUS_UNDEFINED || (is_whole && !value->note))
        return 0;
    struct arena *arena = &footnotes->arena;
    enum cw_status status = is_whole ? CW_STATUS_MEASURED : value->status;
    struct footnote *note = footnotes_find(footnotes, status, value->note);
    if (note)
        return add_name(arena, note, name);
    if (footnotes->count == MOST_NOTES)
        return 0;
    note = ARENA_APPEND(arena, footnotes->notes, footnotes->count);
    if (!note || (value->note && !(note->text = arena_strdup(arena, value->note))) ||
        (value->remedy && !(note->remedy = arena_strdup(arena, value->remedy))))
        return error_no_memory();
    note->status = status;
    return add_name(arena, note, name);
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

int footnotes_add_sheet(struct footnotes *footnotes, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct sheet_line *line = &sheet->lines[i];
        if (line->kind == LINE_EVENT && is_told_by_metric(sheet, &line->statistics[STAT_TOTAL]))
            continue;
        TRY(footnotes_add(footnotes, line->name, &line->statistics[STAT_TOTAL]));
        for (size_t column = 0; column < sheet->column_count; column++)
            TRY(footnotes_add(footnotes, line->name, &line->cells[column]));
    }
    return 0;
}

static const char *name_list(struct arena *arena, const struct footnote *note)
{
    size_t most = note->status == CW_STATUS_MEASURED ? NAMES_OF_CAVEAT : NAMES_OF_GAP;
    size_t shown = note->name_count <= most + 1 ? note->name_count : most;
    const char *list = note->names[0];
    for (size_t i = 1; list && i < shown; i++)
        list = arena_printf(arena, "%s, %s", list, note->names[i]);
    return !list || shown == note->name_count
               ? list
               : arena_printf(arena, "%s and %zu more", list, note->name_count - shown);
}

const char *footnote_sentence(struct arena *arena, const struct footnote *note)
{
    const char *names = name_list(arena, note);
    const char *text = note->text ? note->text : "no reason was recorded";
    const char *stop = *text && text[strlen(text) - 1] == '.' ? "" : ".";
    return !names ? NULL
                  : arena_printf(arena, "%s: %s%s%s%s", names, text, stop, note->remedy ? " " : "",
                                 note->remedy ? note->remedy : "");
}
