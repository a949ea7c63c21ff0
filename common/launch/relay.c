#include "launch/relay.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "launch/ending.h"
#include "support/clock.h"
#include "support/error.h"

enum { HOLD_NS = 20000000 };

int relay_open(struct relay *relay)
{
    sigset_t taken;
    sigfillset(&taken);
    /* These are about our own use of the terminal. */
    sigdelset(&taken, SIGTTIN);
    sigdelset(&taken, SIGTTOU);
    *relay = (struct relay){.descriptor = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK),
                            .witness.socket = -1};
    if (relay->descriptor < 0)
        return error_from_errno("cannot watch for signals");
    pthread_sigmask(SIG_BLOCK, &taken, &relay->own_mask);
    /* With SIGCHLD ignored, the kernel would throw the exit status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &relay->own_child_action);
    return 0;
}

void relay_start_witness(struct relay *relay, struct arena *arena)
{
    relay->witness = witness_start(arena);
}

int relay_sleep(const struct relay *relay, uint64_t deadline_ns, int descriptor)
{
    struct pollfd watched[] = {{.fd = descriptor, .events = POLLIN},
                               {.fd = relay->descriptor, .events = POLLIN},
                               {.fd = relay->witness.socket, .events = POLLIN}};
    uint64_t until = sooner(deadline_ns, relay->held_count ? relay->held[0].due_ns : 0);
    uint64_t now = clock_now_ns(), left = until > now ? until - now : 0;
    struct timespec patience = {(time_t)(left / 1000000000), (long)(left % 1000000000)};
    if (ppoll(watched, LENGTH(watched), until ? &patience : NULL, NULL) < 0 && errno != EINTR)
        return error_from_errno("cannot wait for the program");
    return watched[0].revents != 0;
}

/*
 * A terminal signals the whole process group, but tells only the session's leader of a hang-up.
 * This much is known without a witness.
 */
static bool terminal_told_group(const struct signalfd_siginfo *info)
{
    if (info->ssi_code != SI_KERNEL)
        return false;
    switch (info->ssi_signo) {
    case SIGINT:
    case SIGQUIT:
    case SIGTSTP:
    case SIGWINCH:
        return true;
    case SIGHUP:
    case SIGCONT:
        return getsid(0) != getpid();
    default:
        return false;
    }
}

/* The shell waits for us, not for the program, to stop. */
static void suspend_self(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

static bool asks_to_end(int number)
{
    struct sigaction action;
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

/* Moves pending signals to the held ones, as far as there is room. */
static void take_in(struct relay *relay, uint64_t now_ns)
{
    struct signalfd_siginfo info;
    while (relay->held_count < MOST_HELD_SIGNALS &&
           read(relay->descriptor, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        /* Our own writes raise SIGPIPE and SIGXFSZ in our own name. */
        if (number == SIGCHLD || (pid_t)info.ssi_pid == getpid())
            continue;
        if (asks_to_end(number))
            relay->last_request_to_end = number;
        relay->held[relay->held_count++] = (struct held_signal){info, now_ns + HOLD_NS};
    }
}

static void hear_witness(struct relay *relay, uint64_t now_ns)
{
    witness_ask(&relay->witness);
    for (int number; (number = witness_next(&relay->witness));) {
        struct sightings *seen = &relay->sightings[number];
        *seen = (struct sightings){seen->count + 1, now_ns + HOLD_NS};
    }
}

/*
 * Whether the signal went to more processes than us. A sighting accounts for one real-time signal,
 * as those queue, but for any number of an ordinary one, as those merge while they are pending.
 */
static bool went_to_group(struct relay *relay, const struct signalfd_siginfo *info,
                          sigset_t *merged)
{
    int number = (int)info->ssi_signo;
    struct sightings *seen = &relay->sightings[number];
    if (!seen->count)
        return sigismember(merged, number) || terminal_told_group(info);
    if (number >= SIGRTMIN) {
        seen->count--;
    } else {
        seen->count = 0;
        sigaddset(merged, number);
    }
    return true;
}

static void forward(const struct signalfd_siginfo *info, pid_t program)
{
    int number = (int)info->ssi_signo;
    /* The pointer is the wider member of the value, so it carries either. */
    union sigval value;
    memcpy(&value, &info->ssi_ptr, sizeof value);
    if (info->ssi_code == SI_QUEUE)
        sigqueue(program, number, value);
    else
        kill(program, number);
}

/* Forwards or drops each held signal that is due by that time, or that went to the group. */
static void settle(struct relay *relay, pid_t program, uint64_t due_ns)
{
    sigset_t merged;
    sigemptyset(&merged);
    size_t kept = 0;
    for (size_t i = 0; i < relay->held_count; i++) {
        const struct signalfd_siginfo *info = &relay->held[i].info;
        bool to_group = went_to_group(relay, info, &merged);
        if (!to_group && relay->held[i].due_ns > due_ns) {
            relay->held[kept++] = relay->held[i];
            continue;
        }
        if (info->ssi_signo == SIGINT && to_group)
            relay->caller_interrupted |=
                info->ssi_code == SI_KERNEL || getpgid(getppid()) == getpgrp();
        if (program && (pid_t)info->ssi_pid != program &&
            !(to_group && getpgid(program) == getpgrp()))
            forward(info, program);
    }
    relay->held_count = kept;
}

/* Whether the last word on job control among the held signals is to stop. */
static bool is_told_to_stop(const struct relay *relay)
{
    for (size_t i = relay->held_count; i-- > 0;) {
        unsigned number = relay->held[i].info.ssi_signo;
        if (number == SIGTSTP || number == SIGCONT)
            return number == SIGTSTP;
    }
    return false;
}

static bool witness_has_news(const struct relay *relay)
{
    return poll(&(struct pollfd){relay->witness.socket, POLLIN, 0}, 1, 0) > 0;
}

void relay_pass_on(struct relay *relay, pid_t program)
{
    uint64_t now_ns = clock_now_ns();
    for (int number = 1; number < NSIG; number++)
        if (relay->sightings[number].expiry_ns < now_ns)
            relay->sightings[number].count = 0;
    take_in(relay, now_ns);
    for (bool more = relay->held_count || witness_has_news(relay); more;) {
        size_t known = relay->held_count;
        hear_witness(relay, now_ns);
        take_in(relay, now_ns);
        /* The witness may have answered before the newest came. */
        if (relay->held_count > known)
            continue;
        bool stops = is_told_to_stop(relay);
        more = known == MOST_HELD_SIGNALS;
        settle(relay, program, stops || more || !program ? UINT64_MAX : now_ns);
        if (stops)
            suspend_self();
    }
}

void relay_restore(const struct relay *relay)
{
    sigaction(SIGCHLD, &relay->own_child_action, NULL);
    pthread_sigmask(SIG_SETMASK, &relay->own_mask, NULL);
}

void relay_close(struct relay *relay)
{
    /* Ctrl-C after the program's end was none of the program's to handle. */
    relay->caller_interrupted = false;
    relay_pass_on(relay, 0);
    if (relay->caller_interrupted)
        ending_note_interrupt();
    if (relay->last_request_to_end)
        ending_note_request(relay->last_request_to_end);
    witness_dismiss(&relay->witness);
    close(relay->descriptor);
    relay_restore(relay);
}
