#include "regions/handover.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "sources/descriptors.h"
#include "support/process.h"

enum address_kind { ADDRESS_ABSTRACT, ADDRESS_FILE, ADDRESS_KINDS };
enum { PATIENCE_SECONDS = 5 };

/* One descriptor in transit, or in its byte the errno that says why there is none. */
struct descriptor_message {
    char byte;
    struct iovec vector;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct msghdr *wrap(struct descriptor_message *envelope)
{
    *envelope = (struct descriptor_message){
        .vector = {&envelope->byte, 1},
        .message = {.msg_iov = &envelope->vector,
                    .msg_iovlen = 1,
                    .msg_control = envelope->control,
                    .msg_controllen = sizeof envelope->control},
    };
    return &envelope->message;
}

static socklen_t make_address(const char *name, enum address_kind kind, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path, sizeof address->sun_path, "/tmp/%.*s",
                          HANDOVER_NAME_SIZE, name);
    if (kind == ADDRESS_ABSTRACT)
        address->sun_path[0] = '\0';
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + (size_t)length);
}

static void make_name(char *name, pid_t pid, uint64_t start_ticks)
{
    snprintf(name, HANDOVER_NAME_SIZE, "corewise-%d-%" PRIu64, (int)pid, start_ticks);
}

/* Any user can reach the socket, or take its name while it is free. */
static bool peer_is_trusted(int connection, pid_t *pid)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    bool is_known = getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
    *pid = peer.pid;
    return is_known && (peer.uid == geteuid() || peer.uid == 0);
}

static int fail_and_close(int descriptor, int result)
{
    if (descriptor >= 0)
        close(descriptor);
    return result;
}

static int listen_at(const char *name, enum address_kind kind)
{
    struct sockaddr_un address;
    socklen_t length = make_address(name, kind, &address);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Other users get nothing, but we want to hear that they asked. */
    mode_t mask = umask(0);
    bool is_bound = listener >= 0 && bind(listener, (struct sockaddr *)&address, length) == 0;
    umask(mask);
    if (!is_bound || listen(listener, SOMAXCONN) < 0)
        return fail_and_close(listener, error_from_errno("cannot open the socket for regions"));
    return listener;
}

int handover_open(struct handover *handover)
{
    struct process_stat own = {0};
    *handover = (struct handover){.listeners = {-1, -1}, .readable = epoll_create1(EPOLL_CLOEXEC)};
    process_read_stat(getpid(), &own);
    make_name(handover->name, getpid(), own.start_ticks);
    int *listeners = handover->listeners;
    /* Under any other name, only the environment leads to it. */
    if ((listeners[ADDRESS_ABSTRACT] = listen_at(handover->name, ADDRESS_ABSTRACT)) ==
        -EADDRINUSE) {
        make_name(handover->name, getpid(), clock_ticks());
        listeners[ADDRESS_ABSTRACT] = listen_at(handover->name, ADDRESS_ABSTRACT);
    }
    TRY(listeners[ADDRESS_ABSTRACT]);
    listeners[ADDRESS_FILE] = listen_at(handover->name, ADDRESS_FILE);
    struct epoll_event input = {.events = EPOLLIN};
    for (size_t i = 0; i < ADDRESS_KINDS; i++)
        if (listeners[i] >= 0 &&
            epoll_ctl(handover->readable, EPOLL_CTL_ADD, listeners[i], &input) < 0)
            return error_from_errno("cannot watch the socket for regions");
    return 0;
}

void handover_close(struct handover *handover)
{
    struct sockaddr_un address;
    make_address(handover->name, ADDRESS_FILE, &address);
    if (handover->listeners[ADDRESS_FILE] >= 0)
        unlink(address.sun_path);
    descriptors_close(handover->listeners, ADDRESS_KINDS);
    descriptors_close(&handover->readable, 1);
}

static bool send_descriptor(int connection, int descriptor)
{
    struct descriptor_message envelope;
    struct msghdr *message = wrap(&envelope);
    const struct cmsghdr header = {
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    envelope.byte = (char)(descriptor < 0 ? -descriptor : 0);
    message->msg_controllen = descriptor < 0 ? 0 : message->msg_controllen;
    memcpy(envelope.control, &header, sizeof header);
    memcpy(envelope.control + CMSG_LEN(0), &descriptor, sizeof descriptor);
    return TEMP_FAILURE_RETRY(sendmsg(connection, message, MSG_NOSIGNAL)) == 1;
}

static bool is_our_descendant(pid_t pid)
{
    struct process_stat stat;
    while (pid && pid != getpid() && process_read_stat(pid, &stat))
        pid = stat.parent;
    return pid == getpid();
}

static void serve(struct handover *handover, int connection, const int *descriptors, size_t count)
{
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    pid_t peer;
    if (!peer_is_trusted(connection, &peer)) {
        handover->turned_away |= is_our_descendant(peer);
        return;
    }
    bool going = setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0;
    for (size_t i = 0; going && i < count; i++)
        going = send_descriptor(connection, descriptors[i]);
}

void handover_serve(struct handover *handover, const int *descriptors, size_t count)
{
    for (size_t i = 0; i < ADDRESS_KINDS; i++) {
        for (int connection;
             (connection = accept4(handover->listeners[i], NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
            serve(handover, connection, descriptors, count);
            close(connection);
        }
    }
}

bool handover_find(char name[HANDOVER_NAME_SIZE])
{
    const char *given = secure_getenv(HANDOVER_VARIABLE);
    if (given)
        return snprintf(name, HANDOVER_NAME_SIZE, "%s", given) > 0;
    struct process_stat stat;
    for (pid_t pid = getppid(); pid > 0 && !getauxval(AT_SECURE) && process_read_stat(pid, &stat);
         pid = stat.parent) {
        if (strcmp(stat.name, "measure") == 0) {
            make_name(name, pid, stat.start_ticks);
            return true;
        }
    }
    return false;
}

static int connect_to(const char *name, enum address_kind kind)
{
    struct sockaddr_un address;
    socklen_t length = make_address(name, kind, &address);
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0 ||
        TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, length)) < 0)
        return fail_and_close(connection, error_from_errno("cannot reach measure"));
    return connection;
}

int handover_connect(const char *name)
{
    int connection = connect_to(name, ADDRESS_ABSTRACT);
    if (connection < 0)
        TRY(connection = connect_to(name, ADDRESS_FILE));
    pid_t peer;
    if (peer_is_trusted(connection, &peer))
        return connection;
    /* It can tell that we are its descendant only while we are there. */
    poll(&(struct pollfd){connection, POLLIN, 0}, 1, PATIENCE_SECONDS * 1000);
    return fail_and_close(connection, error_set(EACCES, "measure runs as another user"));
}

int handover_receive(int connection)
{
    struct descriptor_message envelope;
    struct msghdr *message = wrap(&envelope);
    int descriptor;
    int error = TEMP_FAILURE_RETRY(recvmsg(connection, message, MSG_CMSG_CLOEXEC)) != 1 ? ECONNRESET
                : message->msg_flags & MSG_CTRUNC                                       ? EMFILE
                                                  : (unsigned char)envelope.byte;
    if (error || message->msg_controllen < CMSG_LEN(sizeof descriptor))
        return error_set(error ? error : EPROTO, "measure handed over no memory for regions");
    memcpy(&descriptor, envelope.control + CMSG_LEN(0), sizeof descriptor);
    return descriptor;
}
