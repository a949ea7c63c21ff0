#include "launch/hostfile.h"

#include <search.h>
#include <string.h>
#include <strings.h>

#include "support/error.h"
#include "support/job.h"
#include "support/text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-@"

static int read_slots(const char *text, unsigned *slots)
{
    uint64_t number;
    if (!text_to_u64(text, &number) || number < 1 || number > 65536)
        return error_set(EINVAL, "'%.40s' is not a number of slots from 1 to 65536", text);
    *slots = (unsigned)number;
    return 0;
}

static int read_line(char *line, struct host_entry *host)
{
    char *rest, *name = strtok_r(line, " \t", &rest), *colon = name ? strchr(name, ':') : NULL;
    *host = (struct host_entry){.name = name};
    if (colon) {
        *colon = '\0';
        TRY(read_slots(colon + 1, &host->slots));
    }
    if (name && (!*name || *name == '-' || name[strspn(name, NAME_LETTERS)]))
        return error_set(EINVAL, "'%.80s' is not a host's name", name);
    for (char *message; name && (message = strtok_r(NULL, " \t", &rest));) {
        if (strncasecmp(message, "slots=", 6) == 0)
            TRY(read_slots(message + 6, &host->slots));
        else if (strncasecmp(message, "max-slots=", 10) != 0 &&
                 strncasecmp(message, "max_slots=", 10) != 0)
            return error_set(EINVAL,
                             "'%.80s' is not understood; a line is host, host:N or host slots=N",
                             message);
    }
    return 0;
}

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

static int add_host(struct arena *arena, void **tree, struct hosts *hosts,
                    const struct host_entry *host)
{
    struct host_index *key =
        arena_copy(arena, &(struct host_index){host->name, hosts->count}, 1, sizeof *key);
    struct host_index **found = key ? tsearch(key, tree, by_name) : NULL;
    if (found && *found != key) {
        struct host_entry *same = &hosts->items[(*found)->index];
        same->slots = (same->slots ? same->slots : 1) + (host->slots ? host->slots : 1);
        return same->slots < MOST_RANKS ? 0 : error_set(ERANGE, "the host has too many slots");
    }
    return found ? ARENA_PUSH(arena, hosts->items, hosts->count, *host) : error_no_memory();
}

int hosts_parse(struct arena *arena, char *text, const char *file, struct hosts *hosts)
{
    *hosts = (struct hosts){0};
    struct lines lines = lines_of(text);
    void *tree = NULL;
    int result = 0;
    for (char *line; result >= 0 && (line = lines_next(&lines));) {
        struct host_entry host;
        line[strcspn(line, "#")] = '\0';
        result = read_line(line, &host);
        if (result >= 0 && host.name)
            result = add_host(arena, &tree, hosts, &host);
    }
    tdestroy(tree, leave_to_arena);
    if (result < 0)
        return error_prefix(result, "%s:%u", file, lines.number);
    return hosts->count ? 0 : error_set(EINVAL, "%s names no host", file);
}

int hosts_deal(struct hosts *hosts, unsigned ranks)
{
    uint64_t slots = 0;
    for (size_t i = 0; i < hosts->count; i++)
        slots += hosts->items[i].slots ? hosts->items[i].slots : ranks ? ranks : 1;
    uint64_t wanted = ranks ? ranks : slots;
    if (wanted > slots)
        return error_set(ERANGE, "the hosts have %u slots for %u ranks; add hosts or slots",
                         (unsigned)slots, ranks);
    if (wanted >= MOST_RANKS)
        return error_set(ERANGE, "a job can have at most %d ranks", MOST_RANKS - 1);
    for (uint64_t dealt = 0; dealt < wanted;) {
        for (struct host_entry *host = hosts->items; host < hosts->items + hosts->count; host++) {
            unsigned room = host->slots ? host->slots : ranks ? ranks : 1;
            if (dealt < wanted && host->ranks < room) {
                host->ranks++;
                dealt++;
            }
        }
    }
    return (int)wanted;
}
