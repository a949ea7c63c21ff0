#include "regions/handover.h"

#include <stdbool.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/error.h"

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

static socklen_t abstract_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

/* Any user can reach an abstract socket, or take its name once it is free. */
static bool peer_is_trusted(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static int fail_and_close(int descriptor, int result)
{
    if (descriptor >= 0)
        close(descriptor);
    return result;
}

int handover_listen(struct arena *arena, const char **name)
{
    unsigned long long token;
    if (getrandom(&token, sizeof token, 0) < 0)
        return error_from_errno("cannot name the socket for regions");
    if (!(*name = arena_printf(arena, "corewise-%016llx", token)))
        return error_no_memory();
    struct sockaddr_un address;
    socklen_t length = abstract_address(*name, &address);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return fail_and_close(listener, error_from_errno("cannot open the socket for regions"));
    return listener;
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

void handover_serve(int listener, const int *descriptors, size_t count)
{
    const struct timeval patience = {.tv_sec = 5};
    for (int connection; (connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        bool going = peer_is_trusted(connection) && setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO,
                                                               &patience, sizeof patience) == 0;
        for (size_t i = 0; going && i < count; i++)
            going = send_descriptor(connection, descriptors[i]);
        close(connection);
    }
}

int handover_connect(const char *name)
{
    struct sockaddr_un address;
    socklen_t length = abstract_address(name, &address);
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0 ||
        TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, length)) < 0)
        return fail_and_close(connection, error_from_errno("cannot reach measure"));
    if (!peer_is_trusted(connection))
        return fail_and_close(connection, error_set(EACCES, "measure runs as another user"));
    return connection;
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
