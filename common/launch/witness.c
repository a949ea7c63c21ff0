#include "launch/witness.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/companion.h"

enum { PATIENCE_MS = 100 };

/* Gives 0 if it fails. */
static pid_t spawn(const char *path, int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t pid;
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
        posix_spawn(&pid, path, &actions, &attributes, (char *[]){WITNESS_FILE, NULL},
                    (char *[]){NULL}))
        pid = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

struct witness witness_start(struct arena *arena)
{
    const char *path;
    int ends[2];
    if (companion_find(arena, WITNESS_FILE, &path) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return (struct witness){.socket = -1};
    struct witness witness = {spawn(path, ends[1]), ends[0]};
    close(ends[1]);
    if (!witness.pid)
        witness_dismiss(&witness);
    return witness;
}

void witness_ask(const struct witness *witness)
{
    if (witness->pid)
        send(witness->socket, "?", 1, MSG_NOSIGNAL);
}

int witness_next(struct witness *witness)
{
    if (!witness->pid)
        return 0;
    /* It may have been stopped with the group, and only we were continued. */
    while (poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, PATIENCE_MS) <= 0)
        kill(witness->pid, SIGCONT);
    int word;
    if (recv(witness->socket, &word, sizeof word, 0) == sizeof word)
        return word;
    witness_dismiss(witness);
    return 0;
}

void witness_dismiss(struct witness *witness)
{
    if (witness->pid && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
    if (witness->socket >= 0)
        close(witness->socket);
    *witness = (struct witness){.socket = -1};
}
