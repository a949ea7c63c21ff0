#include "launch/start.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "launch/companion.h"
#include "launch/ending.h"
#include "launch/environment.h"
#include "launch/image.h"
#include "placement/memory.h"
#include "placement/once.h"
#include "placement/sweep.h"
#include "placement/thread.h"
#include "support/error.h"
#include "support/text.h"

static void say_if_confined(const struct placement *placement, enum image_kind kind,
                            const char *path)
{
    if (kind == IMAGE_FOREIGN)
        once_say_foreign(placement->quiet, path);
    else if (kind != IMAGE_DYNAMIC && placement->per_process)
        once_say(NOTE_FOREIGN, placement->quiet, basename(path),
                 " is static, so the processes that it forks share the chosen CPUs");
    else if (kind == IMAGE_STATIC_GO)
        once_say_managed(placement->quiet, "Go");
}

int start_plan(struct arena *arena, const struct placement *placement, char *const *argv,
               const char *const *variables, const char *const *preload, struct start *start)
{
    *start = (struct start){.argv = argv};
    char path[PATH_MAX];
    bool hands_out = placement_hands_out_cpus(placement);
    enum image_kind kind =
        (hands_out || preload) && image_find(argv[0], path) ? image_kind(path) : IMAGE_DYNAMIC;
    if (placement_is_per_thread(placement) && image_needs_follower(kind, placement->per_thread)) {
        start->static_path = arena_strdup(arena, path);
        if (!start->static_path)
            return error_no_memory();
    } else if (hands_out) {
        say_if_confined(placement, kind, path);
    }
    struct environment_request request = {placement, argv, variables, preload,
                                          .is_foreign = kind == IMAGE_FOREIGN};
    return environment_build(arena, &request, &start->environment);
}

int start_exec(const struct start *start)
{
    execvpe(start->argv[0], start->argv, start->environment);
    return error_negative_errno();
}

static const char *why_not_found(const char *program)
{
    if (access(program, F_OK) == 0)
        return strchr(program, '/') ? "its interpreter or loader is missing"
               : access(program, X_OK) == 0
                   ? "it is not in PATH; put ./ before its name"
                   : "it is not in PATH, and the file here is not executable";
    if (program[0] && !program[strspn(program, "0123456789,-")])
        return "No such file or directory; a list of CPUs needs its option, as in pin -c 0-3";
    if (program[strcspn(program, "=/ ")] == '=')
        return "No such file or directory; to set a variable, put env before it";
    if (strchr(program, ' '))
        return "No such file or directory; give the program and its arguments as separate words";
    return strerror(ENOENT);
}

int start_explain(const char *program, int code)
{
    struct arena arena = {0};
    const char *shown = text_printable(&arena, program);
    const char *cause = code == ENOENT ? why_not_found(program) : strerror(code);
    error_record("cannot run '%s': %s", shown ? shown : "", cause);
    arena_release(&arena);
    return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int exec_followed(struct arena *arena, const struct start *start)
{
    const char *follower;
    TRY(companion_find(arena, FOLLOWER_FILE, &follower));
    char **words = ARENA_NEW(arena, char *, image_follower_word_count(start->argv));
    if (!words)
        return error_no_memory();
    image_follower_words(words, follower, start->static_path, start->argv);
    execve(follower, words, start->environment);
    return error_from_errno("cannot run %s", follower);
}

int start_in_place(struct arena *arena, const struct placement *placement, char *const *argv)
{
    struct start start;
    if ((placement->sweep && sweep_nodes(&placement->memory_nodes) < 0) ||
        memory_apply(placement->memory_policy, &placement->memory_nodes) < 0 ||
        start_plan(arena, placement, argv, NULL, NULL, &start) < 0 ||
        thread_confine(arena, &placement->cpus) < 0 ||
        (start.static_path && exec_followed(arena, &start) < 0))
        return EXIT_OWN_FAILURE;
    return start_explain(argv[0], -start_exec(&start));
}
