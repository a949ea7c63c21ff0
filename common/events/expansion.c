#include "events/expansion.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "events/event_text.h"
#include "events/inventory.h"
#include "events/names.h"
#include "support/text.h"

enum { MOST_NESTED_QUANTITIES = 32 };

struct known_expansion {
    enum { UNTRIED, UNDER_WAY, KNOWN } state;
    struct expansion expansion;
};

int expansion_of_event(struct arena *arena, const struct encoding *encoding,
                       struct expansion *expansion)
{
    if (!encoding->pmu_event_count) {
        *expansion = encoding->never_occurs ? (struct expansion){.formula = "0"}
                                            : (struct expansion){.gap = encoding->event.gap};
        return 0;
    }
    *expansion = (struct expansion){.formula = formula_quote(arena, encoding->event.name),
                                    .events = arena_copy(arena, encoding, 1, sizeof *encoding),
                                    .event_count = 1};
    return expansion->formula && expansion->events ? 0 : error_no_memory();
}

/* Gives 1 if the name is that of a constant. One that is 0 or missing rules the recipe out. */
static int expand_constant(const struct encoder *encoder, const char *name,
                           struct expansion *expansion)
{
    const struct catalog *catalog = encoder->catalog;
    uint64_t value = 0;
    if (names_alike(name, "sve_bits")) {
        value = catalog->machine->identity.sve_bits;
    } else if (names_alike(name, "threads_per_core")) {
        value = catalog->machine->threads_per_core;
    } else if (strncasecmp(name, "caps/", 5) == 0) {
        const char *text = catalog->cores.count
                               ? pmu_read(catalog->cores.items[0], encoder->arena, "caps", name + 5)
                               : NULL;
        if (text && !text_to_u64(text, &value))
            value = 0;
    } else {
        return 0;
    }
    const char *text =
        value ? arena_printf(encoder->arena, "%" PRIu64, value)
              : arena_printf(encoder->arena, "this machine does not tell its %s", name);
    *expansion = value ? (struct expansion){.formula = text}
                       : (struct expansion){.gap = gap_stated(catalog, text, NULL)};
    return text ? 1 : error_no_memory();
}

/* A recipe that is being written out. */
struct attempt {
    struct expander *expander;
    const struct quantity *quantity;
    bool builtin;
    struct expansion expansion;
};

static int expand_event(struct attempt *attempt, const char *name, struct expansion *part)
{
    const struct encoder *encoder = &attempt->expander->encoder;
    const struct cpu_event *defined = cpu_model_event(&encoder->catalog->model, name);
    const struct generic_event *generic = generic_event_named(name);
    struct encoding encoding = {.event.name = generic ? name : defined ? defined->name : name};
    if (generic) {
        TRY(encode_generic(encoder, generic, &encoding));
    } else if (defined) {
        TRY(encode_defined(encoder, defined, &encoding));
    } else {
        int found = encode_text(encoder, name, &encoding);
        TRY(found);
        /* A user's file may extend ours for a CPU that has another table, or none. */
        if (!found && attempt->builtin) {
            const char *reason =
                arena_printf(encoder->arena, "no table here has the event %s", name);
            encoding.event.gap = gap_stated(encoder->catalog, reason,
                                            "Define it in the CPU file, or name a table there.");
            if (!reason)
                return error_no_memory();
        } else if (!found) {
            struct suggestion suggestion = {.typed = name};
            inventory_suggest(encoder->catalog, encoder->arena, &suggestion);
            return name_unknown("event or quantity", &suggestion, "define it under EVENTS");
        }
    }
    return expansion_of_event(encoder->arena, &encoding, part);
}

static int expand_name(struct attempt *attempt, const char *name, struct expansion *part)
{
    const struct encoder *encoder = &attempt->expander->encoder;
    const struct cpu_model *model = &encoder->catalog->model;
    int found = expand_constant(encoder, name, part);
    if (found)
        return found;
    /* In "cycles = cycles" and "l1d_cache = L1D_CACHE", the right side is the event. */
    const struct quantity *quantity = cpu_model_quantity(model, name);
    if (quantity && quantity != attempt->quantity &&
        (strcmp(quantity->name, name) == 0 || !cpu_model_event(model, name)))
        return expand_quantity(attempt->expander, name, part);
    return expand_event(attempt, name, part);
}

static int absorb(struct arena *arena, struct expansion *whole, const struct expansion *part)
{
    if (!whole->gap.status)
        whole->gap = part->gap;
    for (size_t i = 0; i < part->event_count; i++) {
        bool present = false;
        for (size_t j = 0; j < whole->event_count; j++)
            present |= strcmp(whole->events[j].event.name, part->events[i].event.name) == 0;
        if (!present)
            TRY(ARENA_PUSH(arena, whole->events, whole->event_count, part->events[i]));
    }
    return note_join(arena, &whole->note, part->note);
}

/* Whether a formula needs no parentheses within another. */
static bool is_one_operand(const char *text)
{
    for (unsigned depth = 0; *text; text++) {
        if (*text == '{')
            text += strcspn(text, "}");
        else if (*text == '(' || *text == ')')
            depth = *text == '(' ? depth + 1 : depth - 1;
        else if (!depth && strchr("+-*/%^<>", *text))
            return false;
    }
    return true;
}

static int replace_in_recipe(void *context, const char *name, const char **replacement)
{
    struct attempt *attempt = context;
    struct arena *arena = attempt->expander->encoder.arena;
    if ((*replacement = variable_spelling(name)))
        return 0;
    struct expansion part = {0};
    TRY(expand_name(attempt, name, &part));
    const char *text = part.formula ? part.formula : "0";
    *replacement = is_one_operand(text) ? text : arena_printf(arena, "(%s)", text);
    return absorb(arena, &attempt->expansion, &part);
}

static int try_recipe(struct expander *expander, const struct quantity *quantity,
                      const struct recipe *recipe, struct expansion *expansion)
{
    const struct catalog *catalog = expander->encoder.catalog;
    if (!recipe->formula) {
        *expansion = (struct expansion){
            .gap = recipe->because ? gap_stated(catalog, recipe->because, recipe->remedy)
                                   : gap_no_event(catalog)};
        return 0;
    }
    struct attempt attempt = {expander, quantity, recipe->builtin, {.note = recipe->note}};
    expander->generic_depth += recipe->generic;
    int result = formula_rewrite(expander->encoder.arena, recipe->formula, replace_in_recipe,
                                 &attempt, &attempt.expansion.formula);
    expander->generic_depth -= recipe->generic;
    if (result < 0 && !expander->error_placed)
        error_record_prefix("%s:%u", recipe->path, recipe->line);
    expander->error_placed = result < 0;
    TRY(result);
    struct gap gap = attempt.expansion.gap;
    *expansion = gap.status ? (struct expansion){.gap = gap} : attempt.expansion;
    return 0;
}

/*
 * Takes the first recipe that works. If none does, the gap of the first, preferred one is reported.
 */
static int choose_recipe(struct expander *expander, const struct quantity *quantity,
                         struct expansion *chosen)
{
    const struct catalog *catalog = expander->encoder.catalog;
    *chosen = (struct expansion){0};
    for (size_t i = 0; i < quantity->recipe_count; i++) {
        const struct recipe *recipe = &quantity->recipes[i];
        if (recipe->when != ALWAYS &&
            (recipe->when == WITH_SMT) != (catalog->machine->threads_per_core > 1))
            continue;
        struct expansion expansion;
        TRY(try_recipe(expander, quantity, recipe, &expansion));
        if (expansion.formula || !chosen->gap.status || (recipe->because && !recipe->generic))
            *chosen = expansion;
        if (expansion.formula || !recipe->formula)
            return 0;
    }
    if (!chosen->gap.status)
        chosen->gap = gap_no_event(catalog);
    return 0;
}

int expand_quantity(struct expander *expander, const char *name, struct expansion *expansion)
{
    struct catalog *catalog = expander->encoder.catalog;
    TRY(catalog_need(catalog, CATALOG_PMUS));
    const struct quantity *quantity = cpu_model_quantity(&catalog->model, name);
    if (!quantity)
        return 0;
    if (!expander->known &&
        !(expander->known = ARENA_NEW(expander->encoder.arena, struct known_expansion,
                                      catalog->model.quantity_count)))
        return error_no_memory();
    struct known_expansion *known = &expander->known[quantity - catalog->model.quantities];
    /*
     * A generic recipe may derive A from B where the CPU file derives B from A; that rules it out.
     */
    if (known->state == UNDER_WAY && expander->generic_depth) {
        *expansion = (struct expansion){.gap = gap_no_event(catalog)};
        return 1;
    }
    if (known->state == UNDER_WAY)
        return error_set(ELOOP, "%s is defined by itself", quantity->name);
    if (expander->depth == MOST_NESTED_QUANTITIES)
        return error_set(E2BIG, "quantities are nested over %d deep", MOST_NESTED_QUANTITIES);
    if (known->state == UNTRIED) {
        known->state = UNDER_WAY;
        expander->depth++;
        int result = choose_recipe(expander, quantity, &known->expansion);
        expander->depth--;
        known->state = result < 0 ? UNTRIED : KNOWN;
        TRY(result);
    }
    *expansion = known->expansion;
    return 1;
}
