/* What --input may name: a file of hwloc XML, a synthetic description, or a file with one. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/loader.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

enum { INPUT_LIMIT = 128 << 20 };
/* A synthetic machine of more than LARGE CPUs is built from levels at most NARROW wide. */
enum { LARGE = 512, NARROW = 8 };

/* The next level's width, such as the 8 of core:8, or NULL. Attributes have numbers too. */
static const char *next_width(const char *description, const char *from)
{
    int depth = 0;
    for (const char *at = from; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        bool starts_word = at == description || !isalnum((unsigned char)at[-1]);
        if (depth <= 0 && starts_word && isdigit((unsigned char)*at))
            return at;
    }
    return NULL;
}

static double synthetic_cpu_count(const char *description)
{
    double count = 1;
    for (const char *at = description; (at = next_width(description, at)); at++)
        count *= (double)strtoull(at, NULL, 0);
    return count;
}

/* Writes levels of groups for the small factors of a width, and gives what is left of it. */
static unsigned long split_level(FILE *stream, unsigned long width)
{
    for (unsigned factor = NARROW; factor > 1; factor--)
        for (; width > NARROW && width % factor == 0; width /= factor)
            fprintf(stream, " group:%u ", factor);
    return width;
}

/*
 * hwloc compares each new object with all its siblings, which takes seconds on a level that is
 * thousands wide. Levels of groups in between make it fast, and our model ignores them.
 */
static char *narrowed(const char *description)
{
    char *text = NULL, *rest = (char *)description;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (const char *at; (at = next_width(description, rest));) {
        const char *level = at > rest && at[-1] == ':' ? at - 1 : at;
        while (level > rest && isalnum((unsigned char)level[-1]))
            level--;
        fprintf(stream, "%.*s", (int)(level - rest), rest);
        unsigned long width = split_level(stream, strtoul(at, &rest, 0));
        fprintf(stream, "%.*s%lu", (int)(at - level), level, width);
    }
    fputs(rest, stream);
    fclose(stream);
    return text;
}

static int choose_description(hwloc_topology_t topology, const char *description, const char *input)
{
    bool plausible = strchr(description, ':') && !strchr(description, '-');
    double cpu_count = plausible ? synthetic_cpu_count(description) : 0;
    if (cpu_count > MACHINE_CPU_LIMIT)
        return error_set(E2BIG, "'%.200s' has more than the limit of %d CPUs", input,
                         MACHINE_CPU_LIMIT);
    /* hwloc sorts by CPU number, so with a numbering of its own, groups could change the order. */
    char *quicker =
        cpu_count > LARGE && !strstr(description, "indexes") ? narrowed(description) : NULL;
    bool accepted =
        plausible && hwloc_topology_set_synthetic(topology, quicker ? quicker : description) == 0;
    free(quicker);
    if (!accepted)
        return error_set(EINVAL,
                         "'%.200s' is neither a file of hwloc XML nor a synthetic description such "
                         "as 'package:2 numa:2 core:8 pu:2'",
                         input);
    return 0;
}

/* hwloc's own XML reader takes no byte-order mark, carriage return or trailing blank. */
static char *tidied(char *text)
{
    struct lines lines = lines_of(text);
    char *end = text;
    for (const char *line; (line = lines_next(&lines));) {
        size_t length = strlen(line);
        if (length && end > text)
            *end++ = '\n';
        end = (char *)memmove(end, line, length) + length;
    }
    *end = '\0';
    return text_trim(text);
}

/* hwloc crashes on an object that has a set but not the complete one that goes with it. */
static bool sets_are_paired(const char *xml)
{
    static const char *const pairs[][2] = {{" cpuset=", " complete_cpuset="},
                                           {" nodeset=", " complete_nodeset="}};
    for (const char *tag = xml; (tag = strchr(tag, '<')); tag++) {
        size_t length = strcspn(tag + 1, "<>");
        for (size_t i = 0; i < LENGTH(pairs) && strncmp(tag, "<object", strlen("<object")) == 0;
             i++)
            if (!memmem(tag, length, pairs[i][0], strlen(pairs[i][0])) !=
                !memmem(tag, length, pairs[i][1], strlen(pairs[i][1])))
                return false;
    }
    return true;
}

/* hwloc asks for the final NUL too, but old releases hand it to libxml2, which may refuse it. */
static bool accepts_xml(hwloc_topology_t topology, const char *xml)
{
    int length = (int)strlen(xml);
    return hwloc_topology_set_xmlbuffer(topology, xml, length + 1) == 0 ||
           hwloc_topology_set_xmlbuffer(topology, xml, length) == 0;
}

int choose_input(hwloc_topology_t topology, struct arena *scratch, const char *input)
{
    bool names_file = access(input, F_OK) == 0 || strpbrk(input, "/.") || !strchr(input, ':');
    if (!names_file)
        return choose_description(topology, input, input);
    char *text;
    TRY(file_read_text(scratch, input, INPUT_LIMIT, &text));
    text = tidied(text);
    if (*text != '<')
        return choose_description(topology, text, input);
    TRY(convert_format(scratch, input, &text));
    if (!text_ends_with(text, "</topology>") || !sets_are_paired(text) ||
        !accepts_xml(topology, text))
        return error_set(
            EINVAL,
            "%s is cut short or damaged, or is not hwloc's XML; save the machine again with "
            "'topo -o node.xml'",
            input);
    return 0;
}
