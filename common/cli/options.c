#include "cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <corewise/base.h>

#include "cli/message.h"
#include "support/suggest.h"
#include "support/text.h"

enum { MOST_OPTIONS = 128, FIRST_CODE = 256, HELP_COLUMN = 28 };

struct known_option {
    const struct option_spec *spec;
    char letter;
    void *field;
    bool seen, by_letter;
};

struct option_parser {
    struct known_option known[MOST_OPTIONS];
    size_t count;
    struct option long_options[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
    bool lenient;
};

/* For the life of the tool. */
static struct {
    struct texts names, values;
} parsed;

struct about {
    bool help, version;
};

static const struct option_spec about_specs[] = {
    {.name = "help",
     .letter = 'h',
     .offset = offsetof(struct about, help),
     .help = "show this help"},
    {.name = "version",
     .letter = 'v',
     .offset = offsetof(struct about, version),
     .help = "show the version"},
    {0},
};

static bool duration_from_text(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit;
    double number = text_scan_double(text, &unit);
    for (size_t i = 0; i < LENGTH(units); i++) {
        double value = number * units[i].ns;
        if (strcmp(unit, units[i].name) == 0 && value >= 1 && value < 1e18) {
            *ns = (uint64_t)value;
            return true;
        }
    }
    return false;
}

void texts_add(struct texts *texts, const char *text)
{
    *APPEND(texts->items, texts->count) = allocated(text);
}

void options_repeat(struct texts *words, const char *without)
{
    for (size_t i = 0; i < parsed.names.count; i++) {
        const char *name = parsed.names.items[i], *value = parsed.values.items[i];
        if (!text_has_item(without, " ", name))
            texts_add(words, PHRASE("--%s%s", name, value));
    }
}

void options_spell(struct texts *words, const struct option_spec *specs, const void *values,
                   const char *without)
{
    for (const struct option_spec *spec = specs; spec->name; spec++) {
        const void *field = (const char *)values + spec->offset;
        const struct texts *texts = field;
        if (text_has_item(without, " ", spec->name))
            continue;
        if (spec->kind == OPTION_FLAG && *(const bool *)field)
            texts_add(words, PHRASE("--%s", spec->name));
        if (spec->kind == OPTION_COUNT && *(const unsigned *)field)
            texts_add(words, PHRASE("--%s=%u", spec->name, *(const unsigned *)field));
        if (spec->kind == OPTION_TEXT && *(const char *const *)field)
            texts_add(words, PHRASE("--%s=%s", spec->name, *(const char *const *)field));
        for (size_t i = 0; spec->kind == OPTION_TEXTS && i < texts->count; i++)
            texts_add(words, PHRASE("--%s=%s", spec->name, texts->items[i]));
    }
}

const char *options_names(const struct option_spec *specs)
{
    const char *names = "";
    for (const struct option_spec *spec = specs; spec->name; spec++)
        names = PHRASE("%s %s", names, spec->name);
    return names;
}

static void add_table(struct option_parser *parser, const struct option_table *table)
{
    for (const struct option_spec *spec = table->specs; spec->name; spec++) {
        if (parser->count == MOST_OPTIONS)
            abort();
        struct known_option *option = &parser->known[parser->count];
        *option =
            (struct known_option){.spec = spec, .field = (char *)table->values + spec->offset};
        bool valued = spec->kind != OPTION_FLAG;
        parser->long_options[parser->count] = (struct option){
            spec->name, spec->kind == OPTION_MAYBE_TEXT ? optional_argument : valued, NULL,
            FIRST_CODE + (int)parser->count};
        parser->count++;
        if (spec->letter && !table->long_only) {
            option->letter = spec->letter;
            char *end = strchr(parser->letters, '\0');
            end[0] = spec->letter;
            end[1] = valued ? ':' : '\0';
        }
    }
}

static void print_table(const struct option_table *table)
{
    if (table->title)
        printf("\n%s:\n", table->title);
    for (const struct option_spec *spec = table->specs; spec->name; spec++) {
        if (!spec->help)
            continue;
        int column =
            spec->letter && !table->long_only ? printf("  -%c, ", spec->letter) : printf("      ");
        column += printf("--%s", spec->name);
        if (spec->argument)
            column += printf(spec->kind == OPTION_MAYBE_TEXT ? "[=%s]" : " %s", spec->argument);
        if (column + 2 > HELP_COLUMN)
            printf("\n%*s", HELP_COLUMN, "");
        else
            printf("%*s", HELP_COLUMN - column, "");
        write_folded(stdout, HELP_COLUMN, spec->help);
    }
}

static struct known_option *find_by_code(struct option_parser *parser, int code)
{
    for (size_t i = 0; code && i < parser->count; i++)
        if (code == FIRST_CODE + (int)i || code == parser->known[i].letter)
            return &parser->known[i];
    return NULL;
}

static void refuse_if_ambiguous(const struct option_parser *parser, const char *start)
{
    const char *list = "";
    size_t count = 0;
    for (size_t i = 0; *start && i < parser->count; i++) {
        const struct option_spec *spec = parser->known[i].spec;
        if (spec->help && text_starts_with(spec->name, start))
            list = PHRASE("%s%s--%s", list, count++ ? " or " : "", spec->name);
    }
    if (count)
        die_usage("--%s is too short; write %s", start, list);
}

/* As in -np, which getopt takes for a row of letters. */
static void refuse_if_dash_is_missing(const struct option_parser *parser, const char *word)
{
    for (size_t i = 0; word && *word == '-' && i < parser->count; i++)
        if (strcmp(word + 1, parser->known[i].spec->name) == 0)
            die_usage("unknown option %s; did you mean -%s?", word, word);
}

/* `last` is the last word that getopt is done with; amid a row of letters, the one before. */
static _Noreturn void refuse(struct option_parser *parser, int code, char *const *last)
{
    const char *word = *last;
    const struct known_option *option = find_by_code(parser, optopt);
    if (option && code == ':')
        die_usage("%s needs a value: %s", word, option->spec->argument);
    if (option)
        die_usage("--%s takes no value", option->spec->name);
    if (optopt) {
        refuse_if_dash_is_missing(parser, last[1]);
        die_usage("unknown option -%c", optopt);
    }
    char name[64];
    word += strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    refuse_if_ambiguous(parser, name);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < parser->count; i++)
        if (parser->known[i].spec->help)
            suggestion_offer(&suggestion, parser->known[i].spec->name);
    if (suggestion.best[0])
        die_usage("unknown option --%s; did you mean --%s?", name, suggestion.best);
    die_usage("unknown option --%s", name);
}

/* An option that was given by its letter has that too. */
static const char *typed_name(const struct known_option *option)
{
    return option->by_letter ? PHRASE("-%c (--%s)", option->letter, option->spec->name)
                             : PHRASE("--%s", option->spec->name);
}

static void store(struct known_option *option, const char *value, bool may_repeat)
{
    const struct option_spec *spec = option->spec;
    if (option->seen && !may_repeat && spec->kind != OPTION_FLAG && spec->kind != OPTION_TEXTS)
        die_usage("%s is given twice; it takes one %s", typed_name(option), spec->argument);
    option->seen = true;
    texts_add(&parsed.names, spec->name);
    texts_add(&parsed.values, spec->kind == OPTION_FLAG || !value ? "" : PHRASE("=%s", value));
    uint64_t number;
    switch (spec->kind) {
    case OPTION_FLAG:
        *(bool *)option->field = true;
        break;
    case OPTION_TEXT:
        *(const char **)option->field = value;
        break;
    case OPTION_MAYBE_TEXT:
        *(const char **)option->field = value ? value : "";
        break;
    case OPTION_TEXTS:
        texts_add(option->field, value);
        break;
    case OPTION_COUNT:
        if (!text_to_u64(value, &number) || (!number && !spec->takes_zero))
            die_usage("%s needs a whole number from %d up, not '%s'", typed_name(option),
                      spec->takes_zero ? 0 : 1, value);
        if (number > INT_MAX)
            die_usage("%s needs a whole number of at most %d, not '%s'", typed_name(option),
                      INT_MAX, value);
        *(unsigned *)option->field = (unsigned)number;
        break;
    case OPTION_DURATION:
        if (!duration_from_text(value, option->field))
            die_usage("%s needs a time with its unit, such as 2s or 100ms, not '%s'",
                      typed_name(option), value);
        break;
    }
}

static const struct known_option *first_seen(const struct option_parser *parser, const char *names)
{
    for (const char *name = names; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        for (size_t i = 0; i < parser->count; i++) {
            const char *known = parser->known[i].spec->name;
            if (parser->known[i].seen && strncmp(known, name, length) == 0 && !known[length])
                return &parser->known[i];
        }
        name += length;
    }
    return NULL;
}

/* Tools share tables, so an option may need one that this tool does not have. */
static _Noreturn void refuse_alone(const struct option_parser *parser,
                                   const struct option_spec *spec)
{
    const char *list = "";
    char *rest = allocated(arena_strdup(&lasting, spec->needs));
    for (const char *name; (name = strsep(&rest, " "));)
        for (size_t i = 0; i < parser->count; i++)
            if (strcmp(parser->known[i].spec->name, name) == 0)
                list = PHRASE("%s%s--%s", list, *list ? " or " : "", name);
    die_usage("--%s needs %s", spec->name, list);
}

static void check_company(const struct option_parser *parser)
{
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->known[i].spec;
        if (!parser->known[i].seen)
            continue;
        const struct known_option *rival =
            spec->excludes ? first_seen(parser, spec->excludes) : NULL;
        if (rival)
            die_usage("%s and %s cannot be used together", typed_name(&parser->known[i]),
                      typed_name(rival));
        if (spec->needs && !first_seen(parser, spec->needs))
            refuse_alone(parser, spec);
    }
}

const char *options_quoting_hint(const char *name, const char *command, const char *next)
{
    command = allocated(text_printable(&lasting, command));
    next = allocated(text_printable(&lasting, next));
    return PHRASE("if %s belongs to %s, put that whole command in quotes:\n  --%s '%s %s ...'",
                  next, command, name, command, next);
}

/* Stops early, with true, at an option after which no program follows. */
static bool scan(struct option_parser *parser, int argc, char **argv, bool past_plain_words)
{
    const char *letters = parser->letters + past_plain_words;
    __typeof__(getopt_long) *next = parser->lenient ? getopt_long_only : getopt_long;
    for (int code; (code = next(argc, argv, letters, parser->long_options, NULL)) != -1;) {
        struct known_option *option = find_by_code(parser, code);
        if (!option)
            refuse(parser, code, &argv[optind - 1]);
        option->by_letter = code == option->letter;
        store(option, optarg, parser->lenient);
        /* Without quotes, the options of a command are taken for ours. */
        if (option->spec->is_command && !strchr(optarg, ' ') && optind < argc &&
            *argv[optind] == '-')
            voice.usage_hint = options_quoting_hint(option->spec->name, optarg, argv[optind]);
        if (option->spec->program_free && !past_plain_words)
            return true;
    }
    return false;
}

int options_parse(const struct command_line *line, int argc, char **argv)
{
    struct about about = {0};
    const struct option_table about_table = {.specs = about_specs, .values = &about};
    struct option_parser parser = {.letters = "+:", .lenient = line->lenient};
    for (const struct option_table *table = line->tables; table->specs; table++)
        add_table(&parser, table);
    add_table(&parser, &about_table);

    optind = 0;
    int skipped = 0;
    if (scan(&parser, argc, argv, false)) {
        /* getopt takes its ordering rule only at a fresh start, and skips the first word. */
        skipped = optind - 1;
        optind = 0;
        scan(&parser, argc - skipped, argv + skipped, true);
    }

    if (about.help && line->summary && find_by_code(&parser, 'h')->by_letter) {
        fputs(line->summary, stdout);
    } else if (about.help) {
        fputs(line->usage, stdout);
        for (const struct option_table *table = line->tables; table->specs; table++)
            print_table(table);
        print_table(&about_table);
        printf("\n%s", line->epilogue);
    } else if (about.version && line->version) {
        puts(line->version);
    } else if (about.version) {
        printf("%s (Corewise) %s\n", voice.tool, cw_version());
    }
    if (about.help || about.version)
        exit(finish_stdout(EXIT_SUCCESS));
    voice.usage_hint = NULL;
    check_company(&parser);
    return skipped + optind;
}
