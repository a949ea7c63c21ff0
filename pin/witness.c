/*
 * signal-witness tells pin or measure of each signal that it gets; launch/witness.h says why.
 * It starts with all signals blocked, and with a socket to its parent as standard input.
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "launch/witness.h"

static void tell(int word)
{
    send(STDIN_FILENO, &word, sizeof word, MSG_NOSIGNAL);
}

static void tell_signals(int signals)
{
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == sizeof info) {
        if ((pid_t)info.ssi_pid == getppid())
            continue;
        /*
         * This changes nothing, but waits for the lock that the kernel holds while it signals a
         * group. So the parent has its own copy by the time that it hears of ours.
         */
        setpgid(0, getpgrp());
        tell((int)info.ssi_signo);
    }
}

int main(void)
{
    closefrom(STDIN_FILENO + 1);
    sigset_t all;
    sigfillset(&all);
    int signals = signalfd(-1, &all, SFD_NONBLOCK);
    struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = signals, .events = POLLIN}};
    while (signals >= 0 && poll(watched, 2, -1) >= 0) {
        tell_signals(signals);
        if (!watched[0].revents)
            continue;
        if (recv(STDIN_FILENO, &(char){0}, 1, 0) <= 0)
            return EXIT_SUCCESS;
        tell(WITNESS_ALL_TOLD);
    }
    return EXIT_FAILURE;
}
