/* Builds a group from its file: the events, and those metrics that apply to this machine. */
#include <string.h>
#include <strings.h>

#include "events/builder.h"
#include "events/event_text.h"
#include "events/inventory.h"
#include "events/likwid_event.h"
#include "events/names.h"
#include "support/text.h"

/* How far back in a metric's name to look for the start of its formula, in bytes. */
enum { LONGEST_CUT = 256 };

struct file_builder {
    struct group_builder *builder;
    const struct encoder *encoder;
    const struct group_file *file;
    struct encoding *labelled; /* by the file's events */
    struct gap ruled_out;
    bool has_counters; /* some label is one of LIKWID's counters */
    /* Of the metric at hand. */
    bool keeping, lacks_input, optional;
    bool only_asking; /* an unknown name needs no suggestion, which takes long to find */
};

/* A group file may serve several CPUs, so an event that this one does not know is only a gap. */
static int miss_event(const struct encoder *encoder, const struct labelled_event *line,
                      struct encoding *encoding)
{
    struct suggestion suggestion = {.typed = line->event};
    inventory_suggest(encoder->catalog, encoder->arena, &suggestion);
    const char *reason = arena_printf(encoder->arena, "%s:%u: this CPU has no event %s", line->path,
                                      line->line, line->event);
    const char *remedy = suggestion.best[0]
                             ? arena_printf(encoder->arena, "Did you mean %s?", suggestion.best)
                             : "measure -e lists the events.";
    encoding->event.gap = (struct gap){CW_STATUS_UNSUPPORTED, reason, remedy};
    return reason ? 0 : error_no_memory();
}

static int add_labelled(struct file_builder *state, const struct labelled_event *line,
                        struct encoding *encoding)
{
    const struct encoder *encoder = state->encoder;
    /* The kernel adds AMD's merge event itself. */
    if (names_alike(line->event, "MERGE")) {
        encoding->never_occurs = true;
        return 0;
    }
    state->has_counters |= likwid_is_counter(line->label);
    bool likwid = likwid_is_counter(line->label) && !strchr(line->event, '/');
    int found = likwid ? encode_likwid(encoder, line->event, line->label, encoding)
                       : encode_text(encoder, line->event, encoding);
    TRY(found ? found : miss_event(encoder, line, encoding));
    struct event *event = &encoding->event;
    event->alias = event->alias ? event->alias : line->label;
    if (state->ruled_out.status)
        *encoding =
            (struct encoding){.event = {event->name, event->alias, .gap = state->ruled_out}};
    if (group_find_event(state->builder->group, event->name) != NO_INDEX &&
        !(event->name = arena_printf(encoder->arena, "%s:%s", line->event, line->label)))
        return error_no_memory();
    if (likwid_fraction(event))
        return 0;
    return encoding->never_occurs ? 0 : builder_add_event(state->builder, encoding);
}

static const struct encoding *find_label(const struct file_builder *state, const char *name)
{
    const struct group_file *file = state->file;
    for (size_t i = 0; i < file->event_count; i++)
        if (strcasecmp(file->events[i].label, name) == 0)
            return &state->labelled[i];
    for (size_t i = 0; i < file->event_count; i++)
        if (state->labelled[i].event.alias && strcasecmp(state->labelled[i].event.alias, name) == 0)
            return &state->labelled[i];
    return NULL;
}

static int refuse_input(const struct file_builder *state, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < state->file->event_count; i++)
        suggestion_offer(&suggestion, state->file->events[i].label);
    suggestion_offer(&suggestion, "time");
    inventory_suggest(state->encoder->catalog, state->encoder->arena, &suggestion);
    return name_unknown("label, quantity or event", &suggestion, "measure -e lists them");
}

/* Many of LIKWID's groups have a formula over a counter that they no longer set. */
static int miss_input(const struct file_builder *state, const char *name,
                      struct expansion *expansion)
{
    if (!state->builder->keep_unknown && !(state->has_counters && likwid_is_counter(name)))
        return refuse_input(state, name);
    const char *reason = arena_printf(state->encoder->arena, "the group %s does not count %s",
                                      state->builder->group->name, name);
    expansion->gap = (struct gap){CW_STATUS_UNSUPPORTED, reason, "Add it to the EVENTSET."};
    return reason ? 0 : error_no_memory();
}

/* May change the name to the spelling that results store. */
static int expand_input(struct file_builder *state, const char **name, struct expansion *expansion)
{
    const struct encoder *encoder = state->encoder;
    const struct encoding *labelled = find_label(state, *name);
    if (labelled)
        return expansion_of_event(encoder->arena, labelled, expansion);

    /* No quantity has a hyphen in its name, so software events need no CPU file. */
    int found =
        strchr(*name, '-') ? 0 : expand_quantity(state->builder->expander, *name, expansion);
    if (found > 0)
        *name = cpu_model_quantity(&encoder->catalog->model, *name)->name;
    if (found)
        return found;

    const char *fixed = likwid_fixed_event(encoder->catalog, *name);
    struct encoding encoding;
    TRY(found = encode_text(encoder, fixed ? fixed : *name, &encoding));
    if (fixed)
        encoding.event.alias = *name;
    if (!found && state->optional)
        encoding.event.gap = gap_no_event(encoder->catalog);
    else if (!found)
        return state->only_asking ? -ENOENT : miss_input(state, *name, expansion);
    return expansion_of_event(encoder->arena, &encoding, expansion);
}

static int replace_in_metric(void *context, const char *name, const char **replacement)
{
    struct file_builder *state = context;
    const struct encoding *labelled = find_label(state, name);
    if (!labelled && (*replacement = variable_spelling(name)))
        return 0;
    const char *fraction = labelled ? likwid_fraction(&labelled->event) : NULL;
    if (fraction)
        return formula_rewrite(state->encoder->arena, fraction, replace_in_metric, state,
                               replacement);
    struct expansion expansion = {0};
    TRY(expand_input(state, &name, &expansion));
    if (state->ruled_out.status)
        expansion = (struct expansion){.gap = state->ruled_out};
    state->lacks_input |= !expansion.formula;
    *replacement = formula_quote(state->encoder->arena, name);
    return state->keeping ? builder_add_quantity(state->builder, name, &expansion) : 0;
}

/* Whether a text is a formula over names that exist. */
static bool is_formula(struct file_builder *state, const char *text)
{
    struct formula formula;
    if (formula_parse(state->encoder->arena, text, &formula) < 0)
        return false;
    struct file_builder asking = *state;
    asking.optional = false;
    asking.only_asking = true;
    for (size_t i = 0; i < formula.name_count; i++) {
        const char *name = formula.names[i];
        if (!variable_spelling(name) && expand_input(&asking, &name, &(struct expansion){0}) < 0)
            return false;
    }
    return true;
}

/* A copy in which the signs that word processors and web pages use are as they were typed. */
static char *as_typed(struct arena *arena, const char *text)
{
    static const struct {
        const char *printed;
        char typed;
    } signs[] = {{"\u00A0", ' '}, {"\u2013", '-'}, {"\u2212", '-'}, {"\u00D7", '*'}};
    char *copy = ARENA_NEW(arena, char, strlen(text) + 1);
    for (char *out = copy; out && *text; out++) {
        size_t i = 0;
        while (i < LENGTH(signs) && !text_starts_with(text, signs[i].printed))
            i++;
        *out = *(i < LENGTH(signs) ? &signs[i].typed : text);
        text += i < LENGTH(signs) ? strlen(signs[i].printed) : 1;
    }
    return copy;
}

/*
 * In LIKWID's layout the formula is the last word. "Minor PF - MJ" would thus be a metric named
 * "Minor PF -" that shows MJ. So a line is refused if a longer end of it is a formula too, or what
 * stands before a comment. "Miss rate % PMC0" passes, since there is no such thing as "rate".
 */
static int refuse_cut_formula(struct file_builder *state, const struct metric_line *line)
{
    const char *name = as_typed(state->encoder->arena, line->name);
    char *text = name ? arena_printf(state->encoder->arena, "%s %s", name, line->formula) : NULL;
    if (!text)
        return error_no_memory();
    char *comment = strstr(text, " #"), *end = text + strlen(name);
    for (char *start = text; start < end; start += strcspn(start, " =") + 1) {
        /* Of one number, "sum" and its like change nothing, and they end many a name. */
        if (end - start > LONGEST_CUT ||
            name_listed("min,max,sum,avg,mean,median,var", name + (start - text)))
            continue;
        bool is_cut = is_formula(state, start);
        if (!is_cut && start > text && comment && start < comment) {
            *comment = '\0';
            is_cut = is_formula(state, start);
            *comment = is_cut ? '\0' : ' ';
        }
        if (!is_cut)
            continue;
        int length = (int)(start - text);
        while (length && strchr(" =", text[length - 1]))
            length--;
        return error_set(
            EINVAL,
            "%s:%u: without ' = ' only the last word is the formula, so this would be a "
            "metric named '%.200s'; write '%.*s = %.200s'",
            line->path, line->line, line->name, length ? length : 4, length ? text : "Name",
            text_trim(start));
    }
    return 0;
}

/* Works out whether the line can be counted, and with `keeping` adds it to the group. */
static int fit_line(struct file_builder *state, const struct metric_line *line, bool keeping)
{
    state->keeping = keeping;
    state->optional = line->optional;
    state->lacks_input = false;
    struct derived metric = {line->name, .note = line->note, .share = line->share,
                             .is_memory_bandwidth = strcmp(line->name, MEMORY_BANDWIDTH_NAME) == 0};
    int result = formula_rewrite(state->encoder->arena, line->formula, replace_in_metric, state,
                                 &metric.formula.text);
    if (result >= 0 && keeping)
        result = group_add_metric(state->builder->arena, state->builder->group, &metric);
    return result < 0 ? error_prefix(result, "%s:%u", line->path, line->line) : 0;
}

/*
 * Lines of one name are alternatives. Keeps the first that can be counted, or else the first that
 * is not optional, so that the user sees why it is missing.
 */
static int fit_metric(struct file_builder *state, size_t first)
{
    const struct metric_line *lines = state->file->metrics, *required = NULL;
    for (size_t i = 0; i < first; i++)
        if (strcmp(lines[i].name, lines[first].name) == 0)
            return 0;
    for (size_t i = first; i < state->file->metric_count; i++) {
        if (strcmp(lines[i].name, lines[first].name) != 0)
            continue;
        TRY(fit_line(state, &lines[i], false));
        if (!state->lacks_input)
            return fit_line(state, &lines[i], true);
        required = required || lines[i].optional ? required : &lines[i];
    }
    return required ? fit_line(state, required, true) : 0;
}

int build_group_from_file(struct group_builder *builder, const struct group_file *file)
{
    const struct encoder *encoder = &builder->expander->encoder;
    struct file_builder state = {builder, encoder, file,
                                 .labelled =
                                     ARENA_NEW(encoder->arena, struct encoding, file->event_count)};
    builder->group->name = text_printable(builder->arena, file->name);
    builder->group->summary = file->summary ? text_printable(builder->arena, file->summary) : NULL;
    if (!state.labelled || !builder->group->name)
        return error_no_memory();
    if (file->needs_no_smt && encoder->catalog->machine->threads_per_core > 1)
        state.ruled_out = (struct gap){CW_STATUS_UNSUPPORTED, "the group needs SMT to be off",
                                       "As root: echo off > /sys/devices/system/cpu/smt/control"};

    for (size_t i = 0; i < file->event_count; i++) {
        int result = add_labelled(&state, &file->events[i], &state.labelled[i]);
        if (result < 0)
            return error_prefix(result, "%s:%u", file->events[i].path, file->events[i].line);
    }
    for (size_t i = 0; i < file->metric_count; i++)
        if (file->metrics[i].is_last_word)
            TRY(refuse_cut_formula(&state, &file->metrics[i]));
    for (size_t i = 0; i < file->metric_count; i++)
        TRY(fit_metric(&state, i));
    return 0;
}
