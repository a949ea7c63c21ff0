#include "experiments/interruption.h"

#include <signal.h>
#include <unistd.h>

#include "launch/ending.h"
#include "run/subject.h"

static pid_t own_process;

static void take_request(int number, siginfo_t *info, void *context)
{
    (void)context;
    /* A child has this handler until its exec, and must not swallow the signal. */
    if (getpid() != own_process) {
        signal(number, SIG_DFL);
        raise(number);
    }
    ending_note_request(number);
    if (number == SIGINT && info->si_code == SI_KERNEL)
        ending_note_interrupt();
}

void interruption_defer(void)
{
    own_process = getpid();
    const struct sigaction deferring = {.sa_sigaction = take_request,
                                        .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < LENGTH(ending_signals); i++) {
        struct sigaction before;
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &deferring, NULL);
    }
}
