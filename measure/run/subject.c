#include "run/subject.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launch/ending.h"
#include "sources/perf.h"
#include "support/clock.h"
#include "support/error.h"

/* How often to look for the end of a process where the kernel gives no pidfd for it. */
enum { LOOK_EVERY_NS = 50000000 };

static int catch_signals(struct subject *subject)
{
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < LENGTH(ending_signals); i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&caught, ending_signals[i]);
    }
    /* While it is blocked we get it all the same, and afterwards it does no harm. */
    if (subject->request->interval_ns) {
        signal(SIGUSR1, SIG_IGN);
        sigaddset(&caught, SIGUSR1);
    }
    subject->signals = signalfd(-1, &caught, SFD_CLOEXEC);
    if (subject->signals < 0)
        return error_from_errno("cannot wait for signals");
    return sigprocmask(SIG_BLOCK, &caught, &subject->old_mask);
}

int subject_prepare(struct subject *subject, const struct run_request *request,
                    const char *const *variables, const char *const *preload)
{
    static const struct placement nowhere;
    *subject = (struct subject){.request = request, .inputs = -1, .signals = -1, .process = -1};
    if (!request->command) {
        if (request->pid)
            subject->process = (int)syscall(SYS_pidfd_open, request->pid, 0);
        return catch_signals(subject);
    }
    struct launch_request launch = {
        .argv = request->command,
        .placement = request->placement ? request->placement : &nowhere,
        .machine = request->machine,
        .variables = variables,
        .preload = preload,
        .tells_signals = true,
        .descriptor_limit = descriptor_limit_raise(),
    };
    return launch_prepare(&launch, &subject->launch);
}

pid_t subject_pid(const struct subject *subject)
{
    return subject->launch ? launch_pid(subject->launch) : subject->request->pid;
}

int subject_watch(struct subject *subject, int descriptor)
{
    if (subject->inputs < 0)
        subject->inputs = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event readable = {.events = EPOLLIN};
    if (subject->inputs < 0 || epoll_ctl(subject->inputs, EPOLL_CTL_ADD, descriptor, &readable) < 0)
        return error_from_errno("cannot watch for input");
    return 0;
}

int subject_start(struct subject *subject, uint64_t start_ns, struct launch_outcome *outcome)
{
    if (subject->launch)
        return launch_release(subject->launch, outcome);
    if (subject->request->duration_ns)
        subject->end_ns = start_ns + subject->request->duration_ns;
    return 0;
}

static int take_signal(const struct subject *subject, struct launch_outcome *outcome)
{
    struct signalfd_siginfo caught;
    if (read(subject->signals, &caught, sizeof caught) < 0)
        return error_from_errno("cannot read a signal");
    if (caught.ssi_signo == SIGUSR1)
        return LAUNCH_SIGNALLED;
    outcome->passed_signal = (int)caught.ssi_signo;
    /* With no time set, a signal is the ordinary way to stop. */
    outcome->status = subject->end_ns ? 128 + outcome->passed_signal : 0;
    if (caught.ssi_signo == SIGINT && caught.ssi_code == SI_KERNEL)
        ending_note_interrupt();
    return LAUNCH_ENDED;
}

static int wait_without_program(struct subject *subject, uint64_t deadline_ns,
                                struct launch_outcome *outcome)
{
    pid_t unwatched = subject->process < 0 ? subject->request->pid : 0;
    uint64_t now = clock_now_ns();
    uint64_t until =
        sooner(sooner(deadline_ns, subject->end_ns), unwatched ? now + LOOK_EVERY_NS : 0);
    uint64_t left = until > now ? until - now : 0;
    struct timespec timeout = {(time_t)(left / 1000000000), (long)(left % 1000000000)};
    struct pollfd sources[] = {
        {subject->signals, POLLIN, 0}, {subject->process, POLLIN, 0}, {subject->inputs, POLLIN, 0}};
    if (ppoll(sources, LENGTH(sources), until ? &timeout : NULL, NULL) < 0 && errno != EINTR)
        return error_from_errno("cannot wait");
    if (sources[0].revents)
        return take_signal(subject, outcome);
    if (sources[1].revents || (unwatched && kill(unwatched, 0) < 0 && errno == ESRCH) ||
        (subject->end_ns && clock_now_ns() >= subject->end_ns))
        return LAUNCH_ENDED;
    return sources[2].revents ? LAUNCH_READABLE : LAUNCH_DEADLINE;
}

int subject_wait(struct subject *subject, uint64_t deadline_ns, struct launch_outcome *outcome)
{
    if (subject->launch)
        return launch_wait(subject->launch, deadline_ns, subject->inputs, outcome);
    return wait_without_program(subject, deadline_ns, outcome);
}

void subject_free(struct subject *subject)
{
    if (!subject->request)
        return;
    if (subject->launch)
        launch_free(subject->launch);
    if (subject->signals >= 0)
        sigprocmask(SIG_SETMASK, &subject->old_mask, NULL);
    int descriptors[] = {subject->inputs, subject->signals, subject->process};
    descriptors_close(descriptors, LENGTH(descriptors));
}
