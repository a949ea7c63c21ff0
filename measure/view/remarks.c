#include "view/remarks.h"

#include <string.h>

#include "cli/message.h"
#include "launch/audit.h"
#include "support/text.h"
#include "view/words.h"

/* The first time in the text; without a text if there is none. */
static struct time_in_text next_figure(const char *text)
{
    for (; (text = strchr(text, ' ')); text++) {
        const char *start = text + 1, *end = start + strspn(start, "0123456789.");
        char *scanned;
        if (end > start && (text_starts_with(end, " s ") || text_starts_with(end, " s;") ||
                            text_starts_with(end, " us ")))
            return (struct time_in_text){start, (int)(end - start),
                                         text_scan_double(start, &scanned)};
    }
    return (struct time_in_text){0};
}

static const char *without_figures(struct arena *arena, const char *text)
{
    const char *start = "";
    for (struct time_in_text figure; (figure = next_figure(text)).text;
         text = figure.text + figure.length)
        start = format_text(arena, "%s%.*s\n", start, (int)(figure.text - text), text);
    return *start ? format_text(arena, "%s%s", start, text) : text;
}

static void widen_ranges(struct arena *arena, struct remark *remark, const char *text)
{
    size_t i = 0;
    for (struct time_in_text figure; (figure = next_figure(text)).text;
         text = figure.text + figure.length, i++) {
        if (i == remark->range_count)
            *(struct figure_range *)allocated(
                ARENA_APPEND(arena, remark->ranges, remark->range_count)) =
                (struct figure_range){figure, figure};
        struct figure_range *range = &((struct figure_range *)allocated(remark->ranges))[i];
        range->lowest = figure.value < range->lowest.value ? figure : range->lowest;
        range->highest = figure.value > range->highest.value ? figure : range->highest;
    }
}

void remarks_add(struct remarks *remarks, const char *label, const char *text, unsigned run)
{
    struct arena *arena = &remarks->arena;
    size_t number = (size_t)or_die(
        name_index_number(&remarks->index, "%s %s", label, without_figures(arena, text)));
    if (number == remarks->count)
        *(struct remark *)allocated(ARENA_APPEND(arena, remarks->items, remarks->count)) =
            (struct remark){label, .text = text};
    struct remark *remark = &((struct remark *)allocated(remarks->items))[number];
    widen_ranges(arena, remark, text);
    if (!remark->runs.count || remark->runs.cpus[remark->runs.count - 1] != run)
        *(unsigned *)allocated(ARENA_APPEND(arena, remark->runs.cpus, remark->runs.count)) = run;
}

void remarks_add_notices(struct remarks *remarks, const struct run *run, unsigned number)
{
    for (size_t i = 0; i < run->notice_count; i++)
        remarks_add(remarks, run->notices[i].is_warning ? "warning" : "note",
                    allocated(notice_text(&remarks->arena, &run->notices[i])), number);
    for (size_t i = 0; run->audit && i < run->audit->warning_count; i++)
        remarks_add(remarks, "audit", run->audit->warnings[i].text, number);
}

const char *remark_words(struct arena *arena, const struct remark *remark)
{
    const char *words = "", *rest = remark->text;
    struct time_in_text own;
    for (size_t i = 0; i < remark->range_count && (own = next_figure(rest)).text; i++) {
        struct time_in_text lowest = remark->ranges[i].lowest, highest = remark->ranges[i].highest;
        words = format_text(arena, "%s%.*s%.*s", words, (int)(own.text - rest), rest, lowest.length,
                            lowest.text);
        if (highest.value > lowest.value)
            words = format_text(arena, "%s to %.*s", words, highest.length, highest.text);
        rest = own.text + own.length;
    }
    return format_text(arena, "%s%s", words, rest);
}

void remarks_release(struct remarks *remarks)
{
    name_index_release(&remarks->index);
    arena_release(&remarks->arena);
    *remarks = (struct remarks){0};
}
