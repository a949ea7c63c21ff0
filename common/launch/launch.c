#include "launch/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/ending.h"
#include "launch/findings.h"
#include "launch/follower.h"
#include "launch/privilege.h"
#include "launch/relay.h"
#include "launch/start.h"
#include "launch/warnings.h"
#include "placement/memory.h"
#include "placement/sweep.h"
#include "placement/thread.h"
#include "support/clock.h"
#include "support/error.h"

/*
 * The child sends one of these when it is placed, one just before its exec, and one if the exec
 * fails. A successful exec closes the socket instead.
 */
struct child_message {
    int result;
    struct rusage usage;
    char error[256];
};

struct launch {
    struct arena arena;
    struct launch_request request;
    struct start start;
    struct relay relay;
    pid_t pid, follower;
    int log;     /* of the audit's observations */
    int channel; /* to the forked process; closed by its exec */
    bool ended;
    struct launch_outcome outcome;
};

static void send_message(int channel, int result)
{
    struct child_message message = {.result = result};
    if (result < 0)
        snprintf(message.error, sizeof message.error, "%s", cw_last_error());
    getrusage(RUSAGE_SELF, &message.usage);
    send(channel, &message, sizeof message, MSG_NOSIGNAL);
}

static bool receive_message(int channel, struct child_message *message)
{
    ssize_t size;
    while ((size = recv(channel, message, sizeof *message, 0)) < 0 && errno == EINTR)
        continue;
    return size == sizeof *message;
}

static bool is_followed(const struct launch *launch)
{
    return launch->request.placement->audit || launch->start.static_path;
}

static int place_self(struct launch *launch)
{
    const struct launch_request *request = &launch->request;
    if (!request->keep_privilege)
        TRY(privilege_drop());
    /* After the change of credentials, which would clear it. */
    prctl(PR_SET_PDEATHSIG, request->ends_gently ? SIGTERM : SIGKILL);
    /* A parent of 0 is outside our PID namespace. The follower would be inside, and die with it. */
    if (request->placement->audit && !getppid())
        return error_set(ENOTSUP, "--audit cannot follow the program into a new PID namespace; "
                                  "give unshare --fork and --mount-proc");
    if (is_followed(launch))
        follower_admit(getppid());
    TRY(thread_confine(&launch->arena, &request->placement->cpus));
    TRY(memory_apply(request->placement->memory_policy, &request->placement->memory_nodes));
    if (request->descriptor_limit && setrlimit(RLIMIT_NOFILE, request->descriptor_limit) < 0)
        return error_from_errno("cannot restore the limit on open files");
    return 0;
}

static _Noreturn void become_program(struct launch *launch, int channel)
{
    int result = place_self(launch);
    send_message(channel, result);
    struct child_message go;
    if (result == 0 && receive_message(channel, &go)) {
        relay_restore(&launch->relay);
        send_message(channel, 0);
        send_message(channel, start_exec(&launch->start));
    }
    _exit(EXIT_FAILURE);
}

static int fork_program(struct launch *launch)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_from_errno("cannot start a process");
    launch->channel = ends[0];
    launch->pid = fork();
    if (launch->pid == 0) {
        close(ends[0]);
        become_program(launch, ends[1]);
    }
    int result = launch->pid < 0 ? error_from_errno("cannot start a process") : 0;
    close(ends[1]);
    TRY(result);
    struct child_message message;
    if (!receive_message(launch->channel, &message))
        return error_set(ECHILD, "the program's process was killed before it could start");
    return message.result < 0 ? error_set(-message.result, "%s", message.error) : 0;
}

static int start_follower(struct launch *launch)
{
    const struct placement *placement = launch->request.placement;
    struct order order = {placement->cpus, .skip_mask = placement->skip_mask,
                          .quiet = placement->quiet, .per_thread = placement->per_thread};
    TRY(idset_add_list(&launch->arena, &order.set, &order.list));
    if (placement->audit && (launch->log = memfd_create("corewise-audit", MFD_CLOEXEC)) < 0)
        return error_from_errno("cannot keep the audit");
    launch->follower = follower_start(
        launch->pid, placement_is_per_thread(placement) ? &order : NULL, launch->log, false);
    return launch->follower < 0 ? launch->follower : 0;
}

static int prepare(struct launch *launch)
{
    const struct launch_request *request = &launch->request;
    TRY(start_plan(&launch->arena, request->placement, request->argv, request->variables,
                   request->preload, &launch->start));
    if (request->placement->sweep)
        TRY(sweep_nodes(&request->placement->memory_nodes));
    TRY(relay_open(&launch->relay));
    TRY(fork_program(launch));
    if (is_followed(launch))
        TRY(start_follower(launch));
    relay_start_witness(&launch->relay, &launch->arena);
    return 0;
}

int launch_prepare(const struct launch_request *request, struct launch **launch)
{
    *launch = malloc(sizeof **launch);
    if (!*launch)
        return error_no_memory();
    **launch =
        (struct launch){.request = *request, .channel = -1, .log = -1, .relay.descriptor = -1};
    int result = prepare(*launch);
    if (result < 0) {
        launch_free(*launch);
        *launch = NULL;
    }
    return result;
}

pid_t launch_pid(const struct launch *launch)
{
    return launch->pid;
}

int launch_release(struct launch *launch, struct launch_outcome *outcome)
{
    struct child_message message;
    send_message(launch->channel, 0);
    while (receive_message(launch->channel, &message)) {
        outcome->usage = message.usage;
        if (message.result < 0) {
            int status = start_explain(launch->request.argv[0], -message.result);
            *outcome = (struct launch_outcome){.status = status};
            return message.result;
        }
    }
    return 0;
}

static int look_for_end(struct launch *launch)
{
    struct launch_outcome *outcome = &launch->outcome;
    siginfo_t end = {0};
    relay_pass_on(&launch->relay, launch->pid);
    /* Only the system call itself gives the usage of a child that it leaves unreaped. */
    if (syscall(SYS_waitid, P_PID, launch->pid, &end, WEXITED | WNOHANG | WNOWAIT,
                &outcome->usage) < 0)
        return error_from_errno("cannot wait for the program");
    if (!end.si_pid)
        return 0;
    launch->ended = true;
    relay_pass_on(&launch->relay, 0);
    outcome->signal = end.si_code == CLD_EXITED ? 0 : end.si_status;
    outcome->status = outcome->signal ? 128 + outcome->signal : end.si_status;
    outcome->passed_signal = launch->relay.last_request_to_end;
    if (outcome->signal == SIGINT && launch->relay.caller_interrupted)
        ending_note_interrupt();
    return 0;
}

int launch_wait(struct launch *launch, uint64_t deadline_ns, int descriptor,
                struct launch_outcome *outcome)
{
    for (int readable = 0, woken = 0; !launch->ended; woken = 1) {
        TRY(look_for_end(launch));
        if (launch->ended)
            break;
        if (deadline_ns && clock_now_ns() >= deadline_ns)
            return LAUNCH_DEADLINE;
        if (readable)
            return LAUNCH_READABLE;
        if (woken && launch->request.tells_signals)
            return LAUNCH_SIGNALLED;
        readable = relay_sleep(&launch->relay, deadline_ns, descriptor);
        TRY(readable);
    }
    *outcome = launch->outcome;
    return LAUNCH_ENDED;
}

int launch_audit(struct launch *launch, struct arena *arena, struct audit **audit)
{
    *audit = NULL;
    if (launch->log < 0)
        return 0;
    if (launch->follower > 0)
        waitpid(launch->follower, NULL, 0);
    launch->follower = 0;
    TRY(findings_from_log(launch->log, launch->request.machine, launch->request.placement, arena,
                          audit));
    return warnings_add_failure(arena, *audit, launch->outcome.status, launch->outcome.signal);
}

static void kill_and_reap(pid_t child)
{
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
}

void launch_free(struct launch *launch)
{
    if (!launch)
        return;
    kill_and_reap(launch->follower);
    if (launch->ended)
        waitpid(launch->pid, NULL, 0);
    else
        kill_and_reap(launch->pid);
    if (launch->log >= 0)
        close(launch->log);
    if (launch->channel >= 0)
        close(launch->channel);
    if (launch->relay.descriptor >= 0)
        relay_close(&launch->relay);
    arena_release(&launch->arena);
    free(launch);
}
