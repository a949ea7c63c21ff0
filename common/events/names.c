#include "events/names.h"

#include <string.h>

static int fold(char c)
{
    if (c == '.' || c == ':')
        return '_';
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

int names_compare(const char *a, size_t length, const char *b)
{
    for (size_t i = 0; i < length; i++)
        if (fold(a[i]) != fold(b[i]))
            return fold(a[i]) - fold(b[i]);
    return b[length] ? -1 : 0;
}

bool names_alike(const char *a, const char *b)
{
    for (; fold(*a) == fold(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

uint32_t name_hash(const char *name)
{
    uint32_t hash = 0;
    while (*name)
        hash = 31 * hash + (uint32_t)fold(*name++);
    return hash;
}

bool name_listed(const char *list, const char *name)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (names_compare(list, length, name) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

bool name_contains(const char *text, const char *part)
{
    size_t length = strlen(part);
    for (; text && strnlen(text, length) == length; text++)
        if (names_compare(text, length, part) == 0)
            return true;
    return false;
}

size_t pmu_family_length(const char *name)
{
    const char *last = strrchr(name, '_');
    bool numbered = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    return numbered ? (size_t)(last - name) : strlen(name);
}

bool pmu_same_family(const char *a, const char *b)
{
    size_t length = pmu_family_length(a);
    return length == pmu_family_length(b) && strncmp(a, b, length) == 0;
}

char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t");
    char *end = word + strcspn(word, " \t");
    *rest = end + strspn(end, " \t");
    *end = '\0';
    return *word ? word : NULL;
}

char *cut_value(char *setting)
{
    char *equals = strchr(setting, '=');
    if (!equals)
        return NULL;
    *equals = '\0';
    return equals + 1;
}

void name_record_unknown(const char *what, const struct suggestion *suggestion, const char *hint)
{
    if (suggestion->best[0])
        error_record("there is no %s '%.200s'; did you mean %s?", what, suggestion->typed,
                     suggestion->best);
    else
        error_record("there is no %s '%.200s'%s%s", what, suggestion->typed, hint ? "; " : "",
                     hint ? hint : "");
}
