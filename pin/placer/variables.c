/*
 * Puts the placer's variables back when a program starts another without them: env -i drops all of
 * them, and a job script that sets LD_PRELOAD drops the placer.
 */
#include "placer.h"

#include <string.h>

#include "launch/companion.h"
#include "placement/once.h"

#define PRELOAD "LD_PRELOAD"

static const char *const names[] = {VARIABLE_CPUS, VARIABLE_SKIP,   VARIABLE_QUIET, VARIABLE_ONCE,
                                    "OMP_PLACES",  "OMP_PROC_BIND", "KMP_AFFINITY"};

static char *kept[LENGTH(names)]; /* whole entries, or NULL */
static const char *library;       /* NULL if LD_PRELOAD cannot name it */

/* `name` may be a whole entry. */
static char *find(char *const *environment, const char *name)
{
    size_t length = strcspn(name, "=");
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment;
    return NULL;
}

void variables_keep(struct arena *arena, const char *own_path)
{
    library = strchr(own_path, ' ') ? NULL : own_path;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *entry = find(environ, names[i]);
        kept[i] = entry ? arena_strdup(arena, entry) : NULL;
    }
}

/*
 * Whether LD_PRELOAD has lost the placer. If it has not, missing variables were unset on purpose.
 */
static bool drops_us(const char *preload)
{
    return library && !(preload && strstr(preload, PLACER_FILE)) && access(library, R_OK) == 0;
}

/*
 * The flag of once.h is lost when the last process that has it execs, so a warning that was given
 * is passed on as "quiet". ONCE_UNSET means that another pin has begun a new run.
 */
static bool needs_silence(char *const *environment)
{
    const char *once = find(environment, VARIABLE_ONCE);
    return once_is_claimed() && once && !strstr(once, ONCE_UNSET) &&
           !find(environment, VARIABLE_QUIET);
}

/* An upper bound on the entries of the restored environment, with its NULL. */
static size_t entry_count(char *const *environment)
{
    size_t count = LENGTH(kept) + 3;
    while (environment && *environment++)
        count++;
    return count;
}

size_t variables_room(char *const *environment)
{
    const char *preload = find(environment, PRELOAD);
    if (!library || (!drops_us(preload) && !needs_silence(environment)))
        return 0;
    return entry_count(environment) * sizeof *environment + strlen(preload ? preload : "") +
           sizeof PRELOAD "=:" + strlen(library);
}

char **variables_restore(char *const *environment, void *room)
{
    const char *preload = find(environment, PRELOAD);
    bool is_dropped = drops_us(preload);
    char **entry = room, *text = (char *)(entry + entry_count(environment));
    for (char *const *old = environment; old && *old; old++)
        if (!is_dropped || *old != preload)
            *entry++ = *old;
    if (is_dropped) {
        stpcpy(preload ? stpcpy(stpcpy(text, preload), ":") : stpcpy(text, PRELOAD "="), library);
        *entry++ = text;
    }
    bool is_cleared = is_dropped && !find(environment, VARIABLE_CPUS);
    for (size_t i = 0; is_cleared && i < LENGTH(kept); i++)
        if (kept[i] && !find(environment, kept[i]))
            *entry++ = kept[i];
    if (needs_silence(environment))
        *entry++ = VARIABLE_QUIET "=1";
    *entry = NULL;
    return room;
}
