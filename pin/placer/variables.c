/*
 * The placer's edits of environments. Above all it puts its variables back when a program starts
 * another without them: env -i drops all of them, and a job script that sets LD_PRELOAD drops the
 * placer.
 */
#include "placer.h"

#include <string.h>

#include "launch/companion.h"
#include "placement/once.h"

#define PRELOAD "LD_PRELOAD"

static const char *const names[] = {VARIABLE_CPUS,   VARIABLE_SKIP,       VARIABLE_QUIET,
                                    VARIABLE_ONCE,   VARIABLE_PER,        "OMP_PLACES",
                                    "OMP_PROC_BIND", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};

static char *kept[LENGTH(names)]; /* whole entries, or NULL */
static const char *library;       /* NULL if LD_PRELOAD cannot name it */
static char *respelled_places;    /* a whole entry, or NULL */

/* `name` may be a whole entry. */
static char *find(char *const *environment, const char *name)
{
    size_t length = strcspn(name, "=");
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment;
    return NULL;
}

/* "OMP_PLACES={0},{1}" becomes "GOMP_CPU_AFFINITY=0,1". */
static char *respell(struct arena *arena, const char *places)
{
    static const char name[] = "GOMP_CPU_AFFINITY=";
    char *entry = places ? arena_alloc(arena, sizeof name + strlen(places), 1) : NULL;
    if (!entry)
        return NULL;
    for (char *end = stpcpy(entry, name); *places; places++)
        if (!strchr("{}", *places))
            *end++ = *places;
    return entry;
}

void variables_keep(struct arena *arena, const char *own_path)
{
    library = strchr(own_path, ' ') ? NULL : own_path;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *entry = find(environ, names[i]);
        kept[i] = entry ? arena_strdup(arena, entry) : NULL;
    }
    respelled_places = respell(arena, getenv("OMP_PLACES"));
}

void variables_remove(const char *name)
{
    const char *unwanted = find(environ, name);
    if (!unwanted)
        return;
    char **end = environ;
    for (char **entry = environ; *entry; entry++)
        if (*entry != unwanted)
            *end++ = *entry;
    *end = NULL;
}

void variables_respell_places(void)
{
    const char *places = find(environ, "OMP_PLACES"), *ours = NULL;
    for (size_t i = 0; i < LENGTH(kept); i++)
        if (strcmp(names[i], "OMP_PLACES") == 0)
            ours = kept[i];
    if (!places || !ours || !respelled_places || strcmp(places, ours) != 0)
        return;
    for (char **entry = environ; *entry; entry++)
        if (*entry == places)
            *entry = respelled_places;
    /* The runtime would warn that it ignores this one. */
    variables_remove("OMP_PROC_BIND");
}

/*
 * Whether LD_PRELOAD has lost the placer. If it has not, missing variables were unset on purpose.
 */
static bool drops_us(const char *preload)
{
    return library && !(preload && strstr(preload, PLACER_FILE)) && access(library, R_OK) == 0;
}

/*
 * The memory of once.h is lost when the last process that has it execs, so the notes that were
 * printed are passed on in a variable. ONCE_UNSET means that another pin has begun a new run.
 */
static bool passes_on_notes(char *const *environment)
{
    const char *once = find(environment, VARIABLE_ONCE);
    return once_said() && once && !strstr(once, ONCE_UNSET);
}

/* An upper bound on the entries of the restored environment, with its NULL. */
static size_t entry_count(char *const *environment)
{
    size_t count = LENGTH(kept) + 3;
    while (environment && *environment++)
        count++;
    return count;
}

size_t variables_room(char *const *environment, enum repair repair)
{
    const char *preload = find(environment, PRELOAD);
    bool restores =
        repair == REPAIR_RESTORE && library && (drops_us(preload) || passes_on_notes(environment));
    if (!restores && !(repair == REPAIR_UNLOAD && preload))
        return 0;
    return entry_count(environment) * sizeof *environment + strlen(preload ? preload : "") +
           sizeof PRELOAD "=:" + strlen(library ? library : "") + sizeof VARIABLE_SAID "=f";
}

/* Copies an entry for LD_PRELOAD without the placer and the libraries of measure. */
static char *without_our_libraries(const char *preload, char *text)
{
    char *end = stpcpy(text, PRELOAD "=");
    for (const char *item = strchr(preload, '=') + 1; *item; item += strspn(item, ": ")) {
        size_t length = strcspn(item, ": ");
        char *copy = end;
        end = mempcpy(end, item, length);
        *end++ = '\0';
        if (strncmp(basename(copy), "libcorewise-", strlen("libcorewise-")) == 0)
            end = copy;
        else
            end[-1] = ':';
        item += length;
    }
    end[end[-1] == ':' ? -1 : 0] = '\0';
    return text;
}

char **variables_repair(char *const *environment, enum repair repair, void *room)
{
    const char *preload = find(environment, PRELOAD);
    bool unloads = repair == REPAIR_UNLOAD, is_dropped = !unloads && drops_us(preload);
    bool has_notes = !unloads && passes_on_notes(environment);
    const char *old_notes = has_notes ? find(environment, VARIABLE_SAID) : NULL;
    char **entry = room, *text = (char *)(entry + entry_count(environment));
    for (char *const *old = environment; old && *old; old++)
        if (*old != old_notes && (*old != preload || !(is_dropped || unloads)))
            *entry++ = *old;
    if (has_notes) {
        *entry++ = text;
        text = stpcpy(text, VARIABLE_SAID "=");
        *text++ = "0123456789abcdef"[once_said() % 16];
        *text++ = '\0';
    }
    if (unloads && preload)
        *entry++ = without_our_libraries(preload, text);
    if (is_dropped) {
        stpcpy(preload ? stpcpy(stpcpy(text, preload), ":") : stpcpy(text, PRELOAD "="), library);
        *entry++ = text;
    }
    bool is_cleared = is_dropped && !find(environment, VARIABLE_CPUS);
    for (size_t i = 0; is_cleared && i < LENGTH(kept); i++)
        if (kept[i] && !find(environment, kept[i]))
            *entry++ = kept[i];
    *entry = NULL;
    return room;
}
