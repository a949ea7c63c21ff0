#include "events/event_list.h"

#include <ctype.h>
#include <string.h>

#include "support/error.h"
#include "support/text.h"

#define BLANKS " \t\r\n"

char *find_unquoted(char *text, const char *characters)
{
    for (; *text && !strchr(characters, *text); text++) {
        char *closing = *text == '\'' ? strchr(text + 1, '\'') : NULL;
        text = closing ? closing : text;
    }
    return text;
}

char *event_find_terms(char *text)
{
    char *stop = text + strcspn(text, "/,{}");
    /* In mem:0x1000/8 the slash leads to a length. */
    if (text_starts_with(text, "mem:") && *stop == '/' && isdigit((unsigned char)stop[1]))
        stop += 1 + strcspn(stop + 1, "/,{}");
    return stop;
}

/* Cuts the next event, and gives the comma, brace or NUL that ended it. */
static char cut_event(char **rest, char **event)
{
    char *start = *rest + strspn(*rest, BLANKS), *end = event_find_terms(start);
    if (*end == '/') {
        end = find_unquoted(end + 1, "/");
        end += strcspn(end, ",{}");
    }
    char stop = *end;
    *end = '\0';
    *rest = end + (stop != '\0');
    *event = text_trim(start);
    return stop;
}

static int add_event(struct arena *arena, struct event_list *list, struct listed_event event)
{
    if (!*event.text)
        return error_set(EINVAL, "an event's name is empty; is there a stray comma?");
    return ARENA_PUSH(arena, list->items, list->count, event);
}

/* Reads from behind an opening brace. Gives the comma or NUL after the closing one. */
static int add_braces(struct arena *arena, char **rest, unsigned number, struct event_list *list)
{
    size_t first = list->count;
    char stop, *text;
    do {
        stop = cut_event(rest, &text);
        if (stop == '{')
            return error_set(EINVAL, "braces cannot stand within braces");
        if (!stop)
            return error_set(EINVAL, "a '}' is missing after '%.200s'", text);
        TRY(add_event(arena, list, (struct listed_event){text, number, ""}));
    } while (stop == ',');

    stop = cut_event(rest, &text);
    if ((stop && stop != ',') || (*text && (*text != ':' || !text[1])))
        return error_set(EINVAL, "only modifiers such as :u, and a comma, may follow a '}'");
    for (size_t i = first; *text && i < list->count; i++)
        list->items[i].modifiers = text + 1;
    return stop;
}

int event_list_split(struct arena *arena, const char *text, struct event_list *list)
{
    char *rest = arena_strdup(arena, text);
    if (!rest)
        return error_no_memory();
    unsigned pairs = 0;
    for (int stop = ','; stop;) {
        char *word;
        stop = (unsigned char)cut_event(&rest, &word);
        if (stop == '}')
            return error_set(EINVAL, "a '{' is missing before '%.200s'", word);
        /* A word before the brace names the group, which perf stat does not show either. */
        if (stop == '{' && strpbrk(word, ":/ "))
            return error_set(EINVAL, "a comma is missing after '%.200s'", word);
        if (stop == '{')
            TRY(stop = add_braces(arena, &rest, ++pairs, list));
        else
            TRY(add_event(arena, list, (struct listed_event){word, 0, ""}));
    }
    return 0;
}
