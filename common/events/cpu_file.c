#include "events/cpu_file.h"

#include <string.h>

#include "events/cpu_pmus.h"
#include "events/formula.h"
#include "events/names.h"
#include "events/sections.h"
#include "support/text.h"

enum { MOST_DEFINITIONS = 4096 };

/* The state of reading one file. The pointers are to what its last row defined. */
struct cpu_file_reader {
    struct arena *arena;
    const struct data_files *files;
    struct lineage *lineage;
    struct cpu_model *model;
    bool generic, builtin, defined;
    const char *source_of_codes;
    struct pmu_class *class;
    bool own_formats, own_limits;
    struct cpu_event *event;
    struct quantity *quantity;
    struct recipe *recipe;
};

static int read_file(struct cpu_file_reader reader, const struct data_file *file);

static int read_extends(void *context, struct line *line)
{
    struct cpu_file_reader *reader = context;
    if (reader->defined)
        return error_set(EINVAL, "EXTENDS must come before PMUS, EVENTS and QUANTITIES");
    for (const char *name; (name = next_word(&line->text));) {
        const struct data_file *file;
        TRY(lineage_find(reader->lineage, reader->files, name, &file));
        if (file)
            TRY(read_file(*reader, file));
    }
    return 0;
}

static int read_checked(void *context, struct line *line)
{
    ((struct cpu_file_reader *)context)->model->checked = line->text;
    return 0;
}

static int begin_definition(struct cpu_file_reader *reader, size_t count)
{
    reader->defined = true;
    if (count >= MOST_DEFINITIONS)
        return error_set(E2BIG, "a section may define at most %d names", MOST_DEFINITIONS);
    return 0;
}

static int read_class(void *context, struct line *line)
{
    struct cpu_file_reader *reader = context;
    struct cpu_model *model = reader->model;
    TRY(begin_definition(reader, model->class_count));
    struct pmu_class class = {.generic = reader->generic};
    TRY(pmu_class_parse(line->text, &class));
    struct pmu_class *slot = cpu_model_class(model, class.label);
    if (!slot && !(slot = ARENA_APPEND(reader->arena, model->classes, model->class_count)))
        return error_no_memory();
    class.formats = slot->formats;
    class.format_count = slot->format_count;
    class.limits = slot->limits;
    class.limit_count = slot->limit_count;
    *slot = class;
    reader->class = slot;
    reader->own_formats = reader->own_limits = false;
    return 0;
}

static int refuse_detail(const char *word, const char *valid)
{
    return error_set(EINVAL, "an indented line here starts with %s, not '%.200s'", valid, word);
}

static int read_class_detail(void *context, struct line *line)
{
    struct cpu_file_reader *reader = context;
    struct pmu_class *class = reader->class;
    const char *word = next_word(&line->text);
    if (names_alike(word, "format")) {
        if (!reader->own_formats)
            class->formats = NULL, class->format_count = 0;
        reader->own_formats = true;
        return pmu_class_add_formats(reader->arena, line->text, class);
    }
    if (names_alike(word, "limit")) {
        if (!reader->own_limits)
            class->limits = NULL, class->limit_count = 0;
        reader->own_limits = true;
        return pmu_class_add_limit(reader->arena, line->text, class);
    }
    return refuse_detail(word, "format or limit");
}

static int read_source_of_codes(void *context, struct line *line)
{
    ((struct cpu_file_reader *)context)->source_of_codes = line->text;
    return 0;
}

static int parse_event_setting(const char *key, const char *value, struct cpu_event *event)
{
    if (names_alike(key, "alias")) {
        event->aliases = value;
    } else if (names_alike(key, "unit")) {
        event->unit = value;
    } else if (names_alike(key, "scale")) {
        if (!text_to_double(value, &event->scale) || event->scale <= 0)
            return error_set(EINVAL, "scale must be a number above 0, not '%.200s'", value);
    } else if (names_alike(key, "elsewhere") && strcmp(value, "0") == 0) {
        event->zero_elsewhere = true;
    } else {
        return error_set(EINVAL,
                         "'%.200s' is none of alias, scale, unit and elsewhere=0; "
                         "terms are joined by commas, without blanks",
                         key);
    }
    return 0;
}

static struct cpu_event *event_slot(struct cpu_file_reader *reader, const struct cpu_event *event)
{
    struct cpu_model *model = reader->model;
    for (size_t i = 0; i < model->event_count; i++)
        if (names_alike(model->events[i].name, event->name) &&
            names_alike(model->events[i].label, event->label))
            return &model->events[i];
    return ARENA_APPEND(reader->arena, model->events, model->event_count);
}

static int read_event(void *context, struct line *line)
{
    struct cpu_file_reader *reader = context;
    TRY(begin_definition(reader, reader->model->event_count));
    struct cpu_event event = {
        .source = reader->source_of_codes, .path = line->path, .line = line->number};
    event.name = next_word(&line->text);
    event.label = next_word(&line->text);
    event.terms = next_word(&line->text);
    if (!event.terms)
        return error_set(EINVAL, "an event needs a name, a PMU label and terms, as in "
                                 "'L1D.REPLACEMENT core event=0x51,umask=0x01'");
    if (names_alike(event.terms, "none"))
        event.terms = NULL;
    for (char *key; (key = next_word(&line->text));) {
        const char *value = cut_value(key);
        TRY(parse_event_setting(key, value ? value : "", &event));
    }
    if (!(reader->event = event_slot(reader, &event)))
        return error_no_memory();
    *reader->event = event;
    return 0;
}

static int read_event_detail(void *context, struct line *line)
{
    struct cpu_event *event = ((struct cpu_file_reader *)context)->event;
    const char *word = next_word(&line->text);
    if (names_alike(word, "about"))
        event->about = line->text;
    else if (names_alike(word, "note"))
        event->note = line->text;
    else
        return refuse_detail(word, "about or note");
    return 0;
}

/* A file's recipes replace those of the files that it extends, and go before the generic ones. */
static struct recipe *insert_recipe(struct arena *arena, struct quantity *quantity,
                                    const struct recipe *recipe)
{
    struct recipe *old = quantity->recipes, *slot = NULL;
    struct recipe *recipes = ARENA_NEW(arena, struct recipe, quantity->recipe_count + 1);
    if (!recipes)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < quantity->recipe_count; i++)
        if (old[i].path == recipe->path)
            recipes[count++] = old[i];
    *(slot = &recipes[count++]) = *recipe;
    for (size_t i = 0; i < quantity->recipe_count; i++)
        if (old[i].generic && !recipe->generic)
            recipes[count++] = old[i];
    quantity->recipes = recipes;
    quantity->recipe_count = count;
    return slot;
}

static int read_recipe(void *context, struct line *line)
{
    enum { MOST_RECIPES = 64 };
    struct cpu_file_reader *reader = context;
    struct cpu_model *model = reader->model;
    TRY(begin_definition(reader, model->quantity_count));
    char *formula = cut_value(line->text);
    const char *name = next_word(&line->text);
    if (!formula || !name || *line->text)
        return error_set(EINVAL, "a recipe reads 'name = formula' or 'name = none'");
    formula = text_trim(formula);

    struct quantity *quantity = cpu_model_quantity(model, name);
    if (!quantity) {
        if (!(quantity = ARENA_APPEND(reader->arena, model->quantities, model->quantity_count)))
            return error_no_memory();
        quantity->name = name;
        quantity->hash = name_hash(name);
    }
    if (quantity->recipe_count == MOST_RECIPES)
        return error_set(E2BIG, "%s has more than %d recipes", name, MOST_RECIPES);
    struct recipe recipe = {.formula = names_alike(formula, "none") ? NULL : formula,
                            .generic = reader->generic,
                            .builtin = reader->builtin,
                            .path = line->path,
                            .line = line->number};
    reader->quantity = quantity;
    reader->recipe = insert_recipe(reader->arena, quantity, &recipe);
    return reader->recipe ? 0 : error_no_memory();
}

static int read_recipe_detail(void *context, struct line *line)
{
    struct cpu_file_reader *reader = context;
    struct recipe *recipe = reader->recipe;
    if (*line->text == '+' && recipe->formula) {
        if (strlen(recipe->formula) > FORMULA_MOST_LENGTH)
            return error_set(E2BIG, "a formula has more than %d characters", FORMULA_MOST_LENGTH);
        recipe->formula = arena_printf(reader->arena, "%s %s", recipe->formula, line->text);
        return recipe->formula ? 0 : error_no_memory();
    }
    const char *word = next_word(&line->text);
    if (names_alike(word, "about"))
        reader->quantity->about = line->text;
    else if (names_alike(word, "note"))
        recipe->note = line->text;
    else if (names_alike(word, "because"))
        recipe->because = line->text;
    else if (names_alike(word, "remedy"))
        recipe->remedy = line->text;
    else if (names_alike(word, "when") && names_alike(line->text, "smt"))
        recipe->when = WITH_SMT;
    else if (names_alike(word, "when") && names_alike(line->text, "no-smt"))
        recipe->when = WITHOUT_SMT;
    else
        return refuse_detail(word, "+, about, note, because, remedy, 'when smt' or 'when no-smt'");
    return 0;
}

static int read_file(struct cpu_file_reader reader, const struct data_file *file)
{
    static const struct keyword keywords[] = {
        {"SHORT", .header = line_pass_over},
        {"MATCH", .row = line_pass_over},
        {"EXTENDS", .header = read_extends},
        {"CHECKED", .header = read_checked},
        {"PMUS", .row = read_class, .detail = read_class_detail},
        {"EVENTS", read_source_of_codes, read_event, read_event_detail},
        {"QUANTITIES", .row = read_recipe, .detail = read_recipe_detail},
        {0},
    };
    reader.builtin = file->text != NULL;
    return sections_read(reader.arena, reader.lineage, file, keywords, &reader, NULL);
}

/* Labels are checked last, because a shared file leaves its PMUs to those that extend it. */
static int check_labels(const struct cpu_model *model)
{
    for (size_t i = 0; i < model->event_count; i++) {
        const struct cpu_event *event = &model->events[i];
        if (cpu_model_class(model, event->label))
            continue;
        struct suggestion suggestion = {.typed = event->label};
        for (size_t j = 0; j < model->class_count; j++)
            suggestion_offer(&suggestion, model->classes[j].label);
        name_record_unknown("PMU label", &suggestion, "add it to PMUS");
        return error_prefix(-EINVAL, "%s:%u", event->path, event->line);
    }
    return 0;
}

int cpu_model_read(struct arena *arena, const struct data_files *files,
                   const struct data_file *file, struct cpu_model *model)
{
    *model = (struct cpu_model){0};
    struct lineage lineage = {0};
    struct cpu_file_reader reader = {arena, files, &lineage, model, .generic = true};
    const struct data_file *generic;
    TRY(lineage_find(&lineage, files, "generic", &generic));
    if (generic)
        TRY(read_file(reader, generic));
    reader.generic = false;
    if (file && file != generic) {
        model->checked = NULL;
        TRY(read_file(reader, file));
    }
    return check_labels(model);
}
