#include "launch/hostfile.h"

#include <search.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

#include "support/error.h"
#include "support/job.h"
#include "support/text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-@"
#define BLANKS " \t"

/* Open MPI's words for a host's slots and for its limit. */
static const char *const slot_keys[] = {"slots", "cpu", "count", NULL};
static const char *const limit_keys[] = {
    "max_slots", "max-slots", "slots_max", "slots-max", "max_cpu",   "max-cpu", "cpu_max",
    "cpu-max",   "max_count", "max-count", "count_max", "count-max", NULL};

/* What only the launcher itself can act on: settings of a host, and marks in a line. */
static const struct {
    const char *keys[5], *marks;
} launchers_own[] = {
    [HOST_RULES_SLURM] = {{NULL}, "[,*"},
    [HOST_RULES_OPEN_MPI] = {{"username", "user_name", "user-name", "port", NULL}, "^*+"},
    [HOST_RULES_HYDRA] = {{"binding", "user", "ifhn", NULL}, ""},
};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

static int read_slots(const char *text, unsigned *slots)
{
    uint64_t number;
    if (!text_to_u64(text, &number) || number < 1 || number > 65536)
        return error_set(EINVAL, "'%.40s' is not a number of slots from 1 to 65536", text);
    *slots = (unsigned)number;
    return 0;
}

/* Reads the next KEY=VALUE of a line, which may have blanks around its sign. */
static int read_setting(char **rest, struct hosts *hosts, struct host_entry *host)
{
    char *key = *rest, *key_end = key + strcspn(key, BLANKS "=");
    char *sign = key_end + strspn(key_end, BLANKS);
    bool has_value = *sign == '=';
    *key_end = '\0';
    if (has_value) {
        *rest = sign + 1 + strspn(sign + 1, BLANKS);
        const char *value = strsep(rest, BLANKS);
        if (is_among(key, slot_keys))
            return read_slots(value, &host->slots);
        if (is_among(key, limit_keys))
            return read_slots(value, &host->most);
        if (is_among(key, launchers_own[hosts->rules].keys)) {
            hosts->is_for_launcher = true;
            return 0;
        }
    }
    return error_set(EINVAL, "'%.80s' is not understood; a line is host, host:N or host slots=N",
                     key);
}

static int read_line(char *line, struct hosts *hosts, struct host_entry *host)
{
    char *rest = line, *name = strsep(&rest, BLANKS), *colon = strchr(name, ':');
    *host = (struct host_entry){.name = name};
    if (colon) {
        *colon = '\0';
        TRY(read_slots(colon + 1, &host->slots));
    }
    if (!*name || *name == '-' || name[strspn(name, NAME_LETTERS)])
        return error_set(EINVAL, "'%.80s' is not a host's name", name);
    while (rest && *(rest += strspn(rest, BLANKS)))
        TRY(read_setting(&rest, hosts, host));
    if (host->most && host->most < host->slots)
        return error_set(EINVAL, "max_slots=%u is less than the host's %u slots", host->most,
                         host->slots);
    host->is_bare = !host->slots && !host->most;
    if (!host->slots)
        host->slots = host->most ? host->most : 1;
    return 0;
}

/*
 * A launcher numbers the ranks under each name from 0, so under two names of one host they would
 * take the same CPUs. We can tell this host's own names without asking a name server.
 */
static bool is_this_host(const char *name)
{
    struct utsname system;
    uname(&system);
    size_t short_length = strcspn(system.nodename, ".");
    return host_is_loopback(name) || strcasecmp(name, system.nodename) == 0 ||
           (strlen(name) == short_length && strncasecmp(name, system.nodename, short_length) == 0);
}

/* What a host is known by in the search tree. */
struct host_index {
    const char *name;
    size_t index;
};

static int by_name(const void *a, const void *b)
{
    return strcasecmp(((const struct host_index *)a)->name, ((const struct host_index *)b)->name);
}

static void leave_to_arena(void *known)
{
    (void)known;
}

static int add_line(struct arena *arena, void **tree, struct hosts *hosts,
                    const struct host_entry *host)
{
    const char *user_end = strrchr(host->name, '@'), *name = user_end ? user_end + 1 : host->name;
    /* Slurm's names are those of its nodes, of which a host may have several. */
    if (hosts->rules != HOST_RULES_SLURM && is_this_host(name))
        name = "localhost";
    struct host_index *key =
        arena_copy(arena, &(struct host_index){name, hosts->count}, 1, sizeof *key);
    struct host_index **found = key ? tsearch(key, tree, by_name) : NULL;
    if (!found)
        return error_no_memory();
    struct host_line line = {(*found)->index, host->slots};
    TRY(ARENA_PUSH(arena, hosts->lines, hosts->line_count, line));
    if (*found == key)
        return ARENA_PUSH(arena, hosts->items, hosts->count, *host);
    struct host_entry *same = &hosts->items[line.host];
    same->slots += host->slots;
    same->most = same->most && host->most ? same->most + host->most : 0;
    same->is_bare = false;
    return same->slots < MOST_RANKS && same->most < MOST_RANKS
               ? 0
               : error_set(ERANGE, "the host has too many slots");
}

static char *without_comment(char *line, enum host_rules rules)
{
    line[strcspn(line, "#")] = '\0';
    char *slashes = rules == HOST_RULES_OPEN_MPI ? strstr(line, "//") : NULL;
    if (slashes)
        *slashes = '\0';
    return text_trim(line);
}

int hosts_parse(struct arena *arena, char *text, const char *file, enum host_rules rules,
                struct hosts *hosts)
{
    *hosts = (struct hosts){.rules = rules};
    struct lines lines = lines_of(text);
    void *tree = NULL;
    int result = 0;
    for (char *line; result >= 0 && !hosts->is_for_launcher && (line = lines_next(&lines));) {
        line = without_comment(line, rules);
        hosts->is_for_launcher = strpbrk(line, launchers_own[rules].marks);
        if (!*line || hosts->is_for_launcher)
            continue;
        struct host_entry host;
        result = read_line(line, hosts, &host);
        if (result >= 0)
            result = add_line(arena, &tree, hosts, &host);
    }
    tdestroy(tree, leave_to_arena);
    if (result < 0)
        return error_prefix(result, "%s:%u", file, lines.number);
    return hosts->count || hosts->is_for_launcher ? 0 : error_set(EINVAL, "%s names no host", file);
}

/* Gives a host up to `offered` of the ranks that are `left`, as far as `limit` allows. */
static void give(struct host_entry *host, unsigned offered, unsigned limit, unsigned *left)
{
    unsigned room = limit - host->ranks, taken = offered < room ? offered : room;
    taken = taken < *left ? taken : *left;
    host->ranks += taken;
    *left -= taken;
}

/* How many ranks a host may have in the end, when the job has more ranks than slots. */
static unsigned limit_of(const struct host_entry *host, bool oversubscribe)
{
    if (!oversubscribe && !host->is_bare)
        return host->slots;
    return host->most ? host->most : MOST_RANKS;
}

/* Goes through the file again and again, until no rank is left or no host takes one. */
static void deal_rounds(struct hosts *hosts, struct host_demand demand, bool beyond_slots,
                        unsigned *left)
{
    bool by_host = demand.evenly || hosts->rules == HOST_RULES_OPEN_MPI;
    bool oversubscribe = demand.oversubscribe || hosts->rules == HOST_RULES_HYDRA;
    /* Open MPI spreads the ranks that it has no slots for evenly. */
    bool one_each = demand.evenly || (beyond_slots && hosts->rules == HOST_RULES_OPEN_MPI);
    for (unsigned before = 0; *left && *left != before;) {
        before = *left;
        for (size_t i = 0; i < (by_host ? hosts->count : hosts->line_count); i++) {
            struct host_entry *host = &hosts->items[by_host ? i : hosts->lines[i].host];
            unsigned offered = by_host ? host->slots : hosts->lines[i].slots;
            give(host, one_each ? 1 : offered,
                 beyond_slots ? limit_of(host, oversubscribe) : host->slots, left);
        }
    }
}

int hosts_deal(struct hosts *hosts, struct host_demand demand)
{
    uint64_t slots = 0;
    for (size_t i = 0; i < hosts->count; i++)
        slots += hosts->items[i].slots;
    uint64_t wanted = demand.ranks ? demand.ranks : slots;
    if (wanted >= MOST_RANKS)
        return error_set(ERANGE, "a job can have at most %d ranks", MOST_RANKS - 1);
    unsigned left = (unsigned)wanted;
    deal_rounds(hosts, demand, false, &left);
    deal_rounds(hosts, demand, true, &left);
    if (left)
        return error_set(ERANGE, "the hosts have %u slots for %u ranks; add hosts or slots",
                         (unsigned)wanted - left, demand.ranks);
    return (int)wanted;
}
