#include "experiments/replay.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/error.h"
#include "support/file.h"

enum { SMALL_PIECE = PIPE_BUF, LARGE_PIECE = 64 << 10, READ_AHEAD_FROM = 64 << 10 };

static const char *record_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* An endless input must not fill the disk under the program, so it gets half the free space. */
static bool create_record(struct replay *replay)
{
    char path[PATH_MAX];
    struct statvfs disk;
    snprintf(path, sizeof path, "%s/corewise-input-XXXXXX", record_folder());
    replay->record = mkostemp(path, O_CLOEXEC);
    if (replay->record < 0 || unlink(path) < 0 || fstatvfs(replay->record, &disk) < 0)
        return false;
    replay->most = disk.f_blocks ? (off_t)(disk.f_bavail * disk.f_frsize / 2) : INT64_MAX;
    return true;
}

/* A failure spares the current run, and is told when the next one is to start. */
static void record(struct replay *replay, const char *bytes, size_t size)
{
    replay->taken += (off_t)size;
    if (replay->error)
        return;
    bool is_open = replay->record >= 0 || create_record(replay);
    if (is_open && replay->taken > replay->most)
        replay->error = ENOSPC;
    else if (!is_open || file_write_all(replay->record, bytes, size) < 0)
        replay->error = errno;
    if (replay->error && replay->record >= 0)
        close(replay->record);
}

/* False once the run is over. */
static bool await(const struct replay *replay, int descriptor, short event)
{
    struct pollfd watched[] = {{replay->stop, POLLIN, 0}, {descriptor, event, 0}};
    while (poll(watched, LENGTH(watched), -1) < 0)
        continue;
    return !watched[0].revents;
}

static bool send_on(const struct replay *replay, const char *bytes, size_t size)
{
    while (size && await(replay, replay->feed, POLLOUT)) {
        ssize_t sent = write(replay->feed, bytes, size);
        if (sent < 0)
            continue;
        bytes += sent;
        size -= (size_t)sent;
    }
    return !size;
}

/* As read(), but it never blocks, and with `only_looks` the bytes stay in the source. */
static ssize_t fetch(const struct replay *replay, char *bytes, size_t size, bool only_looks)
{
    if (replay->is_socket)
        return recv(replay->source, bytes, size, MSG_DONTWAIT | (only_looks ? MSG_PEEK : 0));
    ssize_t got = only_looks ? tee(replay->source, replay->scratch[1], size, SPLICE_F_NONBLOCK)
                             : splice(replay->source, NULL, replay->scratch[1], NULL, size,
                                      SPLICE_F_NONBLOCK);
    return got > 0 ? read(replay->scratch[0], bytes, (size_t)got) : got;
}

/* Waits for the source's next bytes. Gives 0 if the source or the run has ended. */
static size_t next_piece(struct replay *replay, char *bytes, size_t size, bool only_looks)
{
    while (!replay->has_ended && await(replay, replay->source, POLLIN)) {
        ssize_t got = fetch(replay, bytes, size, only_looks);
        if (got > 0)
            return (size_t)got;
        replay->has_ended = got == 0 || errno != EAGAIN;
        if (got < 0 && replay->has_ended)
            replay->error = errno;
    }
    return 0;
}

static bool send_record(struct replay *replay, char *bytes)
{
    for (off_t done = 0; done < replay->taken;) {
        ssize_t got = pread(replay->record, bytes, LARGE_PIECE, done);
        if (got <= 0)
            replay->error = got < 0 ? errno : EIO;
        if (got <= 0 || !send_on(replay, bytes, (size_t)got))
            return false;
        done += got;
    }
    return true;
}

/* The program's pipe holds one page here, so it takes more only when the program has emptied it. */
static bool lend_piece(struct replay *replay, char *bytes)
{
    if (!await(replay, replay->feed, POLLOUT))
        return false;
    uint64_t start_ns = clock_now_ns();
    size_t size = next_piece(replay, bytes, SMALL_PIECE, true);
    uint64_t delay_ns = clock_now_ns() - start_ns;
    if (replay->has_ended && replay->taken)
        replay->delay_ns += delay_ns;
    if (!size || !send_on(replay, bytes, size))
        return false;
    bool goes_on = await(replay, replay->feed, POLLOUT);
    int unread = 0;
    ioctl(replay->feed, FIONREAD, &unread);
    ssize_t got = size > (size_t)unread ? fetch(replay, bytes, size - (size_t)unread, false) : 0;
    if (got > 0) {
        record(replay, bytes, (size_t)got);
        replay->delay_ns += delay_ns;
    }
    return goes_on;
}

static bool give_piece(struct replay *replay, char *bytes)
{
    uint64_t start_ns = clock_now_ns();
    size_t size = next_piece(replay, bytes, LARGE_PIECE, false);
    if (size || replay->has_ended)
        replay->delay_ns += clock_now_ns() - start_ns;
    if (!size)
        return false;
    record(replay, bytes, size);
    return send_on(replay, bytes, size);
}

static void *feed_program(void *context)
{
    struct replay *replay = context;
    char bytes[LARGE_PIECE];
    bool goes_on = send_record(replay, bytes);
    while (goes_on && replay->taken < READ_AHEAD_FROM)
        goes_on = lend_piece(replay, bytes);
    if (goes_on)
        fcntl(replay->feed, F_SETPIPE_SZ, LARGE_PIECE);
    while (goes_on)
        goes_on = give_piece(replay, bytes);
    close(replay->feed);
    return NULL;
}

int replay_open(struct replay *replay, int descriptor, bool is_socket)
{
    *replay = (struct replay){descriptor, fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                              is_socket, .record = -1};
    if (replay->source < 0 || pipe2(replay->scratch, O_CLOEXEC) < 0)
        return error_from_errno("cannot keep the input for further runs");
    return 0;
}

/* Signals are the main thread's to pass on, so the new one is born with all of them blocked. */
static int start_thread(struct replay *replay)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&replay->thread, NULL, feed_program, replay);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? error_set(error, "cannot pass on the input: %s", strerror(error)) : 0;
}

int replay_start(struct replay *replay)
{
    if (replay->error)
        return error_set(replay->error,
                         "cannot keep the piped input in %s for another run: %s; give it as a "
                         "file, or set TMPDIR",
                         record_folder(), strerror(replay->error));
    int ends[2];
    if ((replay->stop = eventfd(0, EFD_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC) < 0 ||
        fcntl(ends[1], F_SETFL, O_NONBLOCK) < 0 || dup2(ends[0], replay->descriptor) < 0)
        return error_from_errno("cannot pass on the input");
    close(ends[0]);
    replay->feed = ends[1];
    if (replay->taken < READ_AHEAD_FROM && !replay->has_ended)
        fcntl(replay->feed, F_SETPIPE_SZ, SMALL_PIECE);
    return start_thread(replay);
}

void replay_stop(struct replay *replay)
{
    eventfd_write(replay->stop, 1);
    pthread_join(replay->thread, NULL);
    close(replay->stop);
    dup2(replay->source, replay->descriptor);
}
