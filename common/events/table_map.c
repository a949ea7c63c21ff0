#include "events/table_map.h"

#include <regex.h>
#include <string.h>

#include "events/terms.h"
#include "support/file.h"
#include "support/text.h"

struct cpu_id cpu_id_of(const struct cpu_identity *identity)
{
    struct cpu_id id = {""};
    if (identity->implementer)
        snprintf(id.text, sizeof id.text, "0x%02x0f%03x0", identity->implementer, identity->part);
    else if (identity->family)
        snprintf(id.text, sizeof id.text, "%.20s-%u-%X-%X", identity->vendor, identity->family,
                 identity->model, identity->stepping);
    return id;
}

const char *table_architecture(const struct cpu_identity *identity)
{
    return identity->implementer ? "arm64" : "x86";
}

/* The pattern is the register MIDR, and holds from its revision on. */
static int matches_arm(const struct cpu_identity *identity, const char *pattern)
{
    uint64_t midr;
    if (!hex_parse(pattern, &midr))
        return text_starts_with(pattern, "0x")
                   ? error_set(EINVAL, "'%.200s' is not a hexadecimal number", pattern)
                   : 0;
    unsigned variant = midr >> 20 & 0xf, revision = midr & 0xf;
    return (midr >> 24 & 0xff) == identity->implementer && (midr >> 4 & 0xfff) == identity->part &&
           (identity->variant << 4 | identity->revision) >= (variant << 4 | revision);
}

static size_t count_of(const char *text, const char *characters)
{
    size_t count = 0;
    for (; *text; text++)
        count += strchr(characters, *text) != NULL;
    return count;
}

/* The pattern is a regular expression, which may leave the stepping out. */
static int matches_x86(const struct cpu_identity *identity, const char *pattern)
{
    enum { MOST_LENGTH = 200, MOST_REPEATS = 4 };
    struct cpu_id id = cpu_id_of(identity);
    /* Most patterns fail within their plain start, and compiling each would slow every start. */
    size_t plain = strcspn(pattern, "([.\\^|");
    if (!*id.text || (pattern[plain] != '|' && !strpbrk(pattern, "?*") &&
                      strncmp(pattern, id.text, strcspn(pattern, "([.\\^$+{")) != 0))
        return 0;
    /* With counted or nested repeats, a few characters can cost regcomp() gigabytes. */
    char whole[MOST_LENGTH + sizeof "^()(-[0-9A-F]+)?$"];
    regex_t expression;
    snprintf(whole, sizeof whole, "^(%s)(-[0-9A-F]+)?$", pattern);
    if (strlen(pattern) > MOST_LENGTH || strpbrk(pattern, "{\\") ||
        count_of(pattern, "+*?") > MOST_REPEATS ||
        regcomp(&expression, whole, REG_EXTENDED | REG_NOSUB) != 0)
        return error_set(EINVAL, "'%.200s' is not a pattern for CPUs", pattern);
    bool matches = regexec(&expression, id.text, 0, NULL, 0) == 0;
    regfree(&expression);
    return matches;
}

int cpu_id_matches(const struct cpu_identity *identity, const char *pattern)
{
    return identity->implementer ? matches_arm(identity, pattern) : matches_x86(identity, pattern);
}

static int match_line(const struct cpu_identity *identity, char *line, const char **folder)
{
    const char *pattern = strsep(&line, ",");
    strsep(&line, ",");
    if (!(*folder = strsep(&line, ",")) || !**folder)
        return error_set(EINVAL, "a line needs a CPU, a version and a folder, between commas");
    return cpu_id_matches(identity, pattern);
}

int table_map_find(struct arena *arena, const char *path, const struct cpu_identity *identity,
                   const char **folder)
{
    char *text;
    TRY(file_read_text(arena, path, 1 << 20, &text));
    struct lines lines = lines_of(text);
    for (char *line; (line = lines_next(&lines));) {
        int matches = *line && *line != '#' ? match_line(identity, line, folder) : 0;
        if (matches)
            return matches < 0 ? error_prefix(matches, "%s:%u", path, lines.number) : 0;
    }
    *folder = NULL;
    return 0;
}
