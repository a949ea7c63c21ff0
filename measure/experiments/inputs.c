#include "experiments/inputs.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "experiments/replay.h"
#include "support/file.h"

/* A wait for input is worth a warning from this share of a run on, and from this length. */
static const double NOTABLE_SHARE = 0.05, NOTABLE_SECONDS = 0.02;

struct input_file {
    int descriptor;
    off_t start;
};

struct inputs {
    struct input_file *files;
    size_t file_count;
    struct replay *pipes;
    size_t pipe_count;
    double delay; /* the seconds for which earlier runs have waited for the pipes */
};

/* Other pipes are no input to repeat: one may be the jobserver of make, for example. */
static bool is_named_in(char *const *command, int descriptor)
{
    for (; *command; command++)
        for (const char *at = *command; (at = strstr(at, "/fd/")); at++)
            if (strtol(at + strlen("/fd/"), NULL, 10) == descriptor)
                return true;
    return false;
}

static bool is_stream_socket(int descriptor)
{
    int type;
    socklen_t size = sizeof type;
    return getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

static bool is_spent_pipe(int descriptor)
{
    struct pollfd watched = {descriptor, POLLIN, 0};
    return poll(&watched, 1, 0) > 0 && watched.revents == POLLHUP;
}

static void consider(struct arena *arena, struct inputs *inputs, int descriptor,
                     char *const *command)
{
    struct stat status;
    int access = fcntl(descriptor, F_GETFL) & O_ACCMODE;
    bool is_inherited = fcntl(descriptor, F_GETFD) == 0;
    if (!is_inherited || fstat(descriptor, &status) < 0 || access == O_WRONLY ||
        (descriptor != STDIN_FILENO && access != O_RDONLY))
        return;
    if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) {
        or_die(ARENA_PUSH(arena, inputs->files, inputs->file_count,
                          (struct input_file){descriptor, lseek(descriptor, 0, SEEK_CUR)}));
        return;
    }
    bool is_socket = is_stream_socket(descriptor);
    if ((is_socket || (S_ISFIFO(status.st_mode) && !is_spent_pipe(descriptor))) &&
        (descriptor == STDIN_FILENO || is_named_in(command, descriptor)))
        or_die(replay_open(allocated(ARENA_APPEND(arena, inputs->pipes, inputs->pipe_count)),
                           descriptor, is_socket));
}

struct inputs *inputs_find(struct arena *arena, char *const *command)
{
    struct inputs *inputs = allocated(ARENA_NEW(arena, struct inputs, 1));
    const char **names;
    size_t count;
    if (file_list(arena, "/proc/self/fd", &names, &count) < 0)
        count = 0;
    consider(arena, inputs, STDIN_FILENO, command);
    for (size_t i = 0; i < count; i++) {
        int descriptor = (int)strtol(names[i], NULL, 10);
        if (descriptor > STDERR_FILENO)
            consider(arena, inputs, descriptor, command);
    }
    return inputs;
}

/*
 * Our caller shares the file's offset, and may be reading on. So the file is opened anew, with an
 * offset of its own, wherever we have the right to.
 */
static int rewind_file(const struct input_file *file)
{
    if (lseek(file->descriptor, 0, SEEK_CUR) == file->start)
        return 0;
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->descriptor);
    int again = open(path, (fcntl(file->descriptor, F_GETFL) & ~O_NOFOLLOW) | O_CLOEXEC);
    if (again >= 0) {
        dup2(again, file->descriptor);
        close(again);
    }
    return lseek(file->descriptor, file->start, SEEK_SET) < 0
               ? error_from_errno("cannot rewind the input for another run")
               : 0;
}

int inputs_start(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->file_count; i++)
        TRY(rewind_file(&inputs->files[i]));
    for (size_t i = 0; i < inputs->pipe_count; i++) {
        int result = replay_start(&inputs->pipes[i]);
        while (result < 0 && i)
            replay_stop(&inputs->pipes[--i]);
        TRY(result);
    }
    return 0;
}

int inputs_stop(struct inputs *inputs, struct cw_result *result, struct run *run)
{
    double spared = inputs->delay;
    inputs->delay = 0;
    for (size_t i = 0; i < inputs->pipe_count; i++) {
        replay_stop(&inputs->pipes[i]);
        inputs->delay += (double)inputs->pipes[i].delay_ns / 1e9;
    }
    if (!run || spared < NOTABLE_SECONDS || spared < NOTABLE_SHARE * run->seconds)
        return 0;
    const struct notice notice = {
        "input-was-slow",
        true,
        "The piped input took {seconds} s to arrive for the first run, and later runs got it at "
        "once, so their times cannot be compared. Give the input as a file.",
        {{"seconds", spared, .decimals = 2}}};
    return run_add_notice(result, run, &notice);
}
