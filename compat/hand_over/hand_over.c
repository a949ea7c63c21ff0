/*
 * A site's LIKWID or PAPI may have parts that we lack, such as nvmon_* for GPUs. Code that binds
 * one, or that is told to count its events, would fail on our library. Nor can it use both, each of
 * which keeps its own state. So it gets the site's as a whole:
 *
 * - A program that has not begun is started again, with our folder taken off LD_LIBRARY_PATH.
 * - In one that has begun, the site's library joins the global scope, where the module that
 * dlopen() is loading finds it ahead of ours.
 *
 * With `-z now`, binding fails before any constructor runs. Only the resolver of an indirect
 * function runs earlier: the loader binds our library, and calls that, before it binds our clients.
 * At a program's start the C library is not set up by then, and a preloaded library that replaces
 * its functions is not even bound. So that path calls none of them by name.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "folders.h"
#include "foreign_events.h"
#include "objects.h"
#include "regions/handover.h"
#include "site_library.h"

/* Why the site's library is needed: for what has that name, or else for its likwid-perfctr. */
struct need {
    const struct link_map *layer, *client;
    const char *name;
    struct link_map *site_library; /* which is also glibc's handle for it */
};

/*
 * The site's libraries that we open come after this object. They stay loaded, since a
 * dlclose() in the middle of a dlopen() upsets the loader's table of thread-local storage.
 */
static const struct link_map *last_loaded;

/*
 * The loader's word points to argc. A program that names it has a copy, which is not yet filled.
 * An old loader that the user has run by hand moves the arguments before any constructor runs.
 */
static char **arguments(void)
{
    char **const *stack_end = symbol_in(LD_SO, "__libc_stack_end");
    return stack_end ? *stack_end + 1 : NULL;
}

static char **variables(void)
{
    char **words = environ && !getauxval(AT_BASE) ? NULL : arguments();
    return words ? words + ((const long *)words)[-1] + 1 : environ;
}

typedef long system_call(long number, ...);

/* A loader that the user has run by hand drops its own words, but the kernel still has them all. */
static char **first_arguments(system_call *call)
{
    enum { ROOM = 8 << 20 }; /* more than the kernel allows */
    long file = call(SYS_openat, -1, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC), count = 0;
    char **words = pointer_to((uintptr_t)call(SYS_mmap, NULL, 2L * ROOM, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L));
    char *text = words == MAP_FAILED ? NULL : (char *)words + ROOM;
    long length = text ? call(SYS_read, file, text, (long)ROOM) : -1;
    call(SYS_close, file);
    for (long i = 0; i < length; i += (long)length_of(text + i) + 1)
        words[count++] = text + i;
    return count ? words : NULL;
}

static char *value_of(const char *name_and_sign)
{
    const char *value = NULL;
    for (char **variable = variables(); !value && *variable; variable++)
        value = after_prefix(*variable, name_and_sign);
    return (char *)value;
}

static void tell_user(const struct need *need)
{
    system_call *call = (system_call *)symbol_in(LIBC_SO, "syscall");
    const char *words[] = {object_soname(need->layer), ": this program needs ",
                           need->name ? need->name : "to report to the site's likwid-perfctr",
                           ", so it gets the site's own library and not Corewise's\n"};
    struct iovec parts[sizeof words / sizeof *words];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        parts[i] = (struct iovec){(void *)words[i], length_of(words[i])};
    call(SYS_writev, STDERR_FILENO, parts, sizeof parts / sizeof *parts);
}

static bool is_preloaded(const struct link_map *layer)
{
    for (const char *rest = value_of("LD_PRELOAD="); rest && *rest; rest++)
        if (after_prefix(rest, layer->l_name))
            return true;
    return false;
}

/* Returns only if it is not LD_LIBRARY_PATH that leads to us, or the program cannot be started. */
static bool start_again(const struct need *need)
{
    system_call *call = (system_call *)symbol_in(LIBC_SO, "syscall");
    __typeof__(&getauxval) auxiliary = (__typeof__(&getauxval))symbol_in(LIBC_SO, "getauxval");
    char program[PATH_MAX];
    char **words = auxiliary(AT_BASE) ? arguments() : first_arguments(call);
    long length = words && !auxiliary(AT_SECURE)
                      ? call(SYS_readlinkat, -1, "/proc/self/exe", program, sizeof program - 1)
                      : -1;
    char *folders = length < 0 ? NULL : value_of("LD_LIBRARY_PATH=");
    if (!folders || is_preloaded(need->layer) ||
        !remove_folders(folders, is_folder_of, need->layer->l_name))
        return false;
    program[length] = '\0';
    tell_user(need);
    call(SYS_execve, program, words, variables());
    return false;
}

/* Without our folder, a program that has our other library too needs the site's of that. */
static bool start_again_if_it_helps(const struct need *need)
{
    const char *own = need->layer->l_name, *end_of_folder = strrchr(own, '/');
    for (const struct link_map *other = _r_debug.r_map; other; other = other->l_next) {
        if (other == need->layer || !end_of_folder ||
            !is_folder_of(own, end_of_folder, other->l_name))
            continue;
        void *library = open_site_library(need->client, object_soname(other));
        if (!library)
            return false;
        dlclose(library);
    }
    return start_again(need);
}

static bool load_ahead(const struct need *need)
{
    bool is_loaded = dlopen(need->site_library->l_name, RTLD_LAZY | RTLD_GLOBAL);
    if (is_loaded)
        tell_user(need);
    return is_loaded;
}

/* The C library sets both as it starts. A program may have cleared either. */
static bool has_begun(void)
{
    return environ || (program_invocation_name && *program_invocation_name);
}

/* A library may call LIKWID and leave it to the program to link that. */
static bool is_likwids(const char *name)
{
    static const char *const prefixes[] = {"likwid_",   "nvmon_",   "rocmon_", "sysFeatures_",
                                           "topology_", "gpustr_",  "get_gpu", "get_cuda",
                                           "get_rocm",  "perfmon_", "HPM"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (after_prefix(name, prefixes[i]))
            return true;
    return false;
}

static bool is_liblikwid(const struct link_map *layer)
{
    return after_prefix(object_soname(layer), "liblikwid");
}

static const char *next_missing(const struct link_map *layer, const struct link_map *client,
                                bool with_lazy, size_t *position)
{
    if (object_needs(client, object_soname(layer)))
        return next_unresolved(client, last_loaded, with_lazy, NULL, position);
    return is_liblikwid(layer)
               ? next_unresolved(client, last_loaded, with_lazy, is_likwids, position)
               : NULL;
}

/* A function that nobody has may just never be called, so the site's library must have it. */
static bool find_symbol_of_site(const struct link_map *client, struct need *need)
{
    size_t position = 0;
    need->client = client;
    need->name = next_missing(need->layer, client, true, &position);
    need->site_library = need->name ? open_site_library(client, object_soname(need->layer)) : NULL;
    if (!need->site_library)
        return false;
    while (need->name && !dlsym(need->site_library, need->name))
        need->name = next_missing(need->layer, client, true, &position);
    return need->name;
}

/* The site's tool would print the counts of our groups under the names of its own. */
static void hand_over_to_perfctr(const struct link_map *layer, const struct link_map *client,
                                 bool (*hand_over_by)(const struct need *))
{
    struct need need = {layer, client, NULL, open_perfctr_library()};
    if (!need.site_library ||
        (client && strcmp(object_soname(need.site_library), object_soname(layer)) == 0 &&
         hand_over_by(&need)))
        return;
    fprintf(stderr,
            "liblikwid: the site's likwid-perfctr may report this program wrongly; use Corewise's, "
            "or put the folder of %s first on LD_LIBRARY_PATH\n",
            need.site_library->l_name);
}

/* These exist in our library, but always fail. */
static bool needs_registers(const char *name)
{
    static const char *const calls[] = {
        "cpuFeatures_get", "cpuFeatures_print", "cpuFeatures_enable", "cpuFeatures_disable",
        "power_read",      "power_tread",       "power_limitSet"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(name, calls[i]) == 0)
            return true;
    return false;
}

/* Under our own tool, the program's regions are what the user asks for. */
static const char *call_for_daemon(const struct link_map *client)
{
    const char *call = first_import(client, needs_registers);
    struct link_map *library = call && !getenv(HANDOVER_VARIABLE)
                                   ? open_site_library(client, object_soname(own_object()))
                                   : NULL;
    return library && has_daemon_beside(library->l_name, strrchr(library->l_name, '/')) ? call
                                                                                        : NULL;
}

static const char *setting_for_site(char event[EVENT_ROOM])
{
    static const char USER_EVENTS[] = "PAPI_USER_EVENTS_FILE";
    if (find_foreign_event(getauxval(AT_BASE) ? arguments() : first_arguments(syscall), event) ||
        find_foreign_event(environ, event))
        return event;
    const char *file = secure_getenv(USER_EVENTS);
    return file && *file ? USER_EVENTS : NULL;
}

/* For a need that does not keep the client from starting on our library. */
static bool hand_over_unless_ours(const struct link_map *client, const char *name,
                                  bool (*hand_over_by)(const struct need *))
{
    struct need need = {own_object(), client, name, NULL};
    if (name && !names_our_folder(client))
        need.site_library = open_site_library(client, object_soname(need.layer));
    return need.site_library && hand_over_by(&need);
}

static void hand_over_if_needed(bool (*hand_over_by)(const struct need *))
{
    const struct link_map *layer = own_object(), *linked = NULL;
    for (const struct link_map *client = _r_debug.r_map; client;
         client = client == last_loaded ? NULL : client->l_next) {
        struct need need = {.layer = layer};
        if (find_symbol_of_site(client, &need)) {
            hand_over_by(&need);
            return;
        }
        if (!object_needs(client, object_soname(layer)))
            continue;
        linked = linked ? linked : client;
        if (is_liblikwid(layer) &&
            hand_over_unless_ours(client, call_for_daemon(client), hand_over_by))
            return;
    }
    char event[EVENT_ROOM];
    if (is_liblikwid(layer))
        hand_over_to_perfctr(layer, linked, hand_over_by);
    else if (linked)
        hand_over_unless_ours(linked, setting_for_site(event), hand_over_by);
}

/* With a symbol that is bound at once and that nobody has, the program could not begin at all. */
static void start_again_if_doomed(const struct link_map *layer)
{
    const char *bind_now = value_of("LD_BIND_NOW=");
    for (const struct link_map *client = _r_debug.r_map; client; client = client->l_next) {
        size_t position = 0;
        const char *symbol = next_missing(layer, client, bind_now && *bind_now, &position);
        if (symbol)
            start_again(&(struct need){layer, client, symbol, NULL});
    }
}

static void start_again_if_needed(void)
{
    int code = errno;
    hand_over_if_needed(start_again_if_it_helps);
    errno = code;
}

static void go_on(void)
{
}

/* The resolver. It gives what is left to do in the constructor. */
__attribute__((used)) static void (*hand_over_while_binding(void))(void)
{
    if (!own_object())
        return go_on;
    for (last_loaded = own_object(); last_loaded->l_next;)
        last_loaded = last_loaded->l_next;
    if (has_begun()) {
        hand_over_if_needed(load_ahead);
        return go_on;
    }
    if (!arguments())
        return go_on;
    start_again_if_doomed(own_object());
    return start_again_if_needed;
}

__attribute__((visibility("hidden"), ifunc("hand_over_while_binding"))) void hand_over(void);

__attribute__((constructor)) static void finish_hand_over(void)
{
    hand_over();
}
