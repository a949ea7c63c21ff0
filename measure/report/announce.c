#include "report/announce.h"

#include "cli/message.h"
#include "report/words.h"
#include "results/packed.h"
#include "support/status.h"

struct footnotes announced_gaps;

static void add_if_ruled_out(const char *name, const struct value *value)
{
    if (status_is_gap(value->status))
        or_die(footnotes_add(&announced_gaps, name, value));
}

/* Where a metric tells of a cause, its events need not. */
static void add_prospects(struct arena *arena, const struct group *group)
{
    struct values values;
    or_die(evaluate_prospects(arena, group, &values));
    for (size_t i = 0; i < group->metric_count; i++)
        add_if_ruled_out(group->metrics[i].name, &values.metrics[i]);
    size_t told_by_metrics = announced_gaps.count;
    for (size_t i = 0; i < group->event_count; i++) {
        const struct footnote *note =
            footnotes_find(&announced_gaps, values.events[i].status, values.events[i].note);
        if (!note || note >= announced_gaps.notes + told_by_metrics)
            add_if_ruled_out(group->events[i].name, &values.events[i]);
    }
}

void announce_gaps(const struct group *groups, size_t group_count)
{
    if (voice.quiet)
        return;
    struct arena arena = {0};
    size_t known = announced_gaps.count;
    for (size_t i = 0; i < group_count; i++)
        add_prospects(&arena, &groups[i]);
    for (size_t i = known; i < announced_gaps.count; i++)
        print_fact(
            stderr, voice.tool,
            format_text(&arena, "cannot count %s",
                        (char *)allocated(footnote_sentence(&arena, &announced_gaps.notes[i]))));
    arena_release(&arena);
}

void announced_by_rank(const struct run *run)
{
    struct arena arena = {0};
    struct run totals;
    or_die(run_totals(&arena, run, &totals));
    for (size_t i = 0; i < totals.section_count; i++) {
        const struct section *whole = &totals.sections[i];
        if (whole->region || whole->is_interval)
            continue;
        struct group group = run->groups[whole->group];
        group.events =
            allocated(arena_copy(&arena, group.events, group.event_count, sizeof *group.events));
        /* A cause that the counts carry came up while the program ran, and is yet to be told. */
        for (size_t event = 0; event < group.event_count; event++)
            if (section_total(whole, event).gap)
                group.events[event].gap = (struct gap){0};
        add_prospects(&arena, &group);
    }
    arena_release(&arena);
}
