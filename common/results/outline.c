#include "results/outline.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/macros.h"

/* How many brackets are open around a member of the outermost object, of a run, and a section. */
enum { OUTERMOST = 1, IN_RUN = 3, IN_SECTIONS = 4 };
/* The same for a member of a row, when a section is the outermost object. */
enum { IN_ROW = 3 };

/* Walks from bracket to bracket. Whether the text is good JSON is left to jansson. */
struct bracket_walk {
    const char *at, *end;
    const char *string; /* the last that it has passed, which is the key of an object or a list */
    size_t depth;
};

/* Gives the place after the closing quote. */
static const char *pass_string(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at + (at < end);
}

/* Gives the bracket that it has passed, or 0 at the end of the text. */
static char next_bracket(struct bracket_walk *walk)
{
    for (const char *at = walk->at; at < walk->end;) {
        char c = *at++;
        bool opens = c == '{' || c == '[';
        if (c == '"') {
            walk->string = at - 1;
            at = pass_string(at, walk->end);
        } else if (opens || c == '}' || c == ']') {
            walk->depth = opens ? walk->depth + 1 : walk->depth - 1;
            walk->at = at;
            return c;
        }
    }
    walk->at = walk->end;
    return 0;
}

static bool follows_key(const struct bracket_walk *walk, size_t depth, const char *quoted)
{
    return walk->depth == depth + 1 && walk->string &&
           (size_t)(walk->at - walk->string) > strlen(quoted) &&
           memcmp(walk->string, quoted, strlen(quoted)) == 0;
}

/* Whether the object that has just opened is there only for other programs. */
static bool is_derived(const struct bracket_walk *walk)
{
    static const char *const keys[] = {"\"summary\"", "\"total\"", "\"min\"", "\"max\"",
                                       "\"mean\""};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (follows_key(walk, OUTERMOST, keys[i]))
            return true;
    return follows_key(walk, IN_ROW, "\"metrics\"");
}

/* Gives the length of the document that the outline stands for, or 0 if it has no end. */
static size_t write_outline(FILE *outline, const char *bytes, size_t size)
{
    struct bracket_walk walk = {bytes, .end = bytes + size};
    const char *copied = bytes;
    bool in_sections = false;
    for (char bracket; (bracket = next_bracket(&walk));) {
        if (!walk.depth) {
            fwrite(copied, 1, (size_t)(walk.at - copied), outline);
            return (size_t)(walk.at - bytes);
        }
        if (bracket == '[' && walk.depth == IN_SECTIONS)
            in_sections = follows_key(&walk, IN_RUN, "\"sections\"");
        in_sections &= walk.depth >= IN_SECTIONS;
        if (bracket != '{' || !(in_sections || is_derived(&walk)))
            continue;
        const char *start = walk.at - 1;
        fwrite(copied, 1, (size_t)(start - copied), outline);
        if (in_sections)
            fprintf(outline, " %td ", start - bytes);
        else
            fputs("null", outline);
        for (size_t depth = walk.depth; walk.depth >= depth && next_bracket(&walk);)
            continue;
        copied = walk.at;
    }
    return 0;
}

json_t *outline_load(const char *bytes, size_t size, json_error_t *error)
{
    char *text = NULL;
    size_t text_size, length = 0;
    FILE *outline = open_memstream(&text, &text_size);
    if (outline)
        length = write_outline(outline, bytes, size);
    json_t *json =
        outline && fclose(outline) == 0 && length ? json_loadb(text, text_size, 0, error) : NULL;
    free(text);
    /* Only the whole text tells what is wrong with it, and where. */
    if (!json)
        return json_loadb(bytes, size, JSON_DISABLE_EOF_CHECK, error);
    error->position = (int)length;
    return json;
}
