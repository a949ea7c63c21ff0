/*
 * Intercepts exec and spawn, so that each new program starts on the whole list and a static one
 * gets a follower. This code may run between vfork() and exec, where it shares the parent's memory,
 * so it allocates nothing and changes no variable of the process.
 */
#include "placer.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "launch/image.h"
#include "placement/once.h"

/* A process can have only one tracer: a debugger, or the audit's follower, which places too. */
static bool is_traced(void)
{
    char status[1024] = "";
    int file = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    bool is_free = read(file, status, sizeof status - 1) > 0 && strstr(status, "TracerPid:\t0\n");
    close(file);
    return !is_free;
}

struct call {
    const char *file;
    bool searches; /* in PATH */
    char *const *argv, *const *environment;
    bool spawns; /* with the following */
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int forward(const struct call *call)
{
    if (call->spawns)
        return (call->searches ? libc()->posix_spawnp : libc()->posix_spawn)(
            call->child, call->file, call->actions, call->attributes, call->argv,
            call->environment);
    return (call->searches ? libc()->execvpe : libc()->execve)(call->file, call->argv,
                                                               call->environment);
}

static int run(struct call call)
{
    const struct placer *placer = placer_get(), *widened = widen();
    bool is_ours = placer && order_position(&placer->order, 0) == WHOLE_LIST;
    char found[PATH_MAX];
    const char *path = call.searches && image_find(call.file, found) ? found : call.file;
    enum image_kind kind = path == found || !call.searches ? image_kind(path) : IMAGE_DYNAMIC;
    enum repair repair = kind == IMAGE_FOREIGN ? REPAIR_UNLOAD
                         : is_ours             ? REPAIR_RESTORE
                                               : REPAIR_NOTHING;
    bool places_threads = is_ours && !placer->order.per_process;
    bool is_followed = places_threads && image_needs_follower(kind, placer->order.per_thread);
    if (is_ours && kind == IMAGE_FOREIGN)
        once_say_foreign(placer->order.quiet, path);
    else if (places_threads && !is_followed && kind == IMAGE_STATIC_GO)
        once_say_managed(placer->order.quiet, "Go");
    size_t room = variables_room(call.environment, repair);
    if (room)
        call.environment = variables_repair(call.environment, repair, alloca(room));
    if (is_followed && !is_traced() && access(placer->follower, X_OK) == 0) {
        char **words = alloca(image_follower_word_count(call.argv) * sizeof *words);
        image_follower_words(words, placer->follower, path, call.argv);
        call.file = placer->follower;
        call.argv = words;
    }
    int result = forward(&call);
    narrow_again(widened);
    return result;
}

INTERPOSED int execve(const char *path, char *const argv[], char *const envp[])
{
    return run((struct call){path, .argv = argv, .environment = envp});
}

INTERPOSED int execv(const char *path, char *const argv[])
{
    return run((struct call){path, .argv = argv, .environment = environ});
}

INTERPOSED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return run((struct call){file, .searches = true, .argv = argv, .environment = envp});
}

INTERPOSED int execvp(const char *file, char *const argv[])
{
    return run((struct call){file, .searches = true, .argv = argv, .environment = environ});
}

/* For execl() and its like. If `call` has no environment, it is the argument after the NULL. */
static int run_listed(struct call call, const char *first, va_list rest)
{
    va_list again;
    va_copy(again, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(again, const char *))
        count++;
    va_end(again);
    char **argv = alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    call.argv = argv;
    if (!call.environment)
        call.environment = va_arg(rest, char *const *);
    return run(call);
}

static char *const *own_environment(void)
{
    static char *const empty[] = {NULL};
    return environ ? environ : empty;
}

INTERPOSED int execl(const char *path, const char *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    int result = run_listed((struct call){path, .environment = own_environment()}, arg, rest);
    va_end(rest);
    return result;
}

INTERPOSED int execlp(const char *file, const char *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    int result = run_listed((struct call){file, true, .environment = own_environment()}, arg, rest);
    va_end(rest);
    return result;
}

INTERPOSED int execle(const char *path, const char *arg, ...)
{
    va_list rest;
    va_start(rest, arg);
    int result = run_listed((struct call){.file = path}, arg, rest);
    va_end(rest);
    return result;
}

INTERPOSED int posix_spawn(pid_t *pid, const char *path,
                           const posix_spawn_file_actions_t *file_actions,
                           const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return run((struct call){path, false, argv, envp, true, pid, file_actions, attrp});
}

INTERPOSED int posix_spawnp(pid_t *pid, const char *file,
                            const posix_spawn_file_actions_t *file_actions,
                            const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return run((struct call){file, true, argv, envp, true, pid, file_actions, attrp});
}

INTERPOSED int fexecve(int fd, char *const argv[], char *const envp[])
{
    const struct placer *widened = widen();
    int result = libc()->fexecve(fd, argv, envp);
    narrow_again(widened);
    return result;
}

#if __GLIBC_PREREQ(2, 34)
INTERPOSED int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    const struct placer *widened = widen();
    int result = libc()->execveat(fd, path, argv, envp, flags);
    narrow_again(widened);
    return result;
}
#endif

/* It runs a shell for $(...). */
INTERPOSED int wordexp(const char *words, wordexp_t *pwordexp, int flags)
{
    const struct placer *widened = widen();
    int result = libc()->wordexp(words, pwordexp, flags);
    narrow_again(widened);
    return result;
}

INTERPOSED int system(const char *command)
{
    const struct placer *widened = widen();
    int result = libc()->system(command);
    narrow_again(widened);
    return result;
}

INTERPOSED FILE *popen(const char *command, const char *modes)
{
    const struct placer *widened = widen();
    FILE *stream = libc()->popen(command, modes);
    narrow_again(widened);
    return stream;
}
