#include "mpi/courier.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/export.h"
#include "cli/message.h"
#include "support/error.h"
#include "support/file.h"
#include "support/output.h"

/* A line is LINE_START, the token, the rank, a blank and a piece of the file. */
#define LINE_START '\x1e'
/* An address is the token, this if the files are to have the full form, and the folder. */
#define FULL_MARK "+"

/* srun breaks lines at 1024 bytes, and Open MPI forwards 4096 at a time. */
enum { PIECE_SIZE = 900, PIECES_AT_ONCE = 4, LONGEST_LINE = 1024, MOST_WAITS = 100000 };

static void name_sign(char *path, const char *folder, const char *token)
{
    snprintf(path, PATH_MAX, "%s/.corewise-%.*s", folder, TOKEN_LENGTH, token);
}

static void name_file(char *path, const char *folder, unsigned long rank)
{
    snprintf(path, PATH_MAX, "%s/rank%lu.json", folder, rank);
}

void courier_choose_token(struct courier *courier)
{
    unsigned long long random;
    if (getrandom(&random, sizeof random, 0) < 0)
        die("cannot name this job: %s", strerror(errno));
    snprintf(courier->token, sizeof courier->token, "%016llx", random);
}

const char *courier_option(const struct courier *courier)
{
    return PHRASE("--collect=%s%s%s", courier->token, courier->wants_full ? FULL_MARK : "",
                  courier->folder);
}

void courier_mark_folder(const struct courier *courier, bool present)
{
    char sign[PATH_MAX];
    name_sign(sign, courier->folder, courier->token);
    if (!present)
        unlink(sign);
    else if (mknod(sign, S_IFREG | 0600, 0) < 0)
        die("cannot write in %s: %s", courier->folder, strerror(errno));
}

static void file_piece(const struct courier *courier, const char *line, const char *end)
{
    char path[PATH_MAX], *piece;
    name_file(path, courier->folder, strtoul(line + 1 + TOKEN_LENGTH, &piece, 10));
    piece += piece < end;
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (piece > end || file < 0 || file_write_all(file, piece, (size_t)(end - piece)) < 0)
        say_error("cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
}

/*
 * Files our lines and forwards the rest. Gives where an unfinished line of ours starts, or `end`.
 */
static const char *sort_out(const struct courier *courier, const char *from, const char *end)
{
    for (const char *line = from; (line = memchr(line, LINE_START, (size_t)(end - line))); line++) {
        size_t left = (size_t)(end - line) - 1;
        const char *line_end = memchr(line, '\n', left + 1);
        if (memcmp(line + 1, courier->token, left < TOKEN_LENGTH ? left : TOKEN_LENGTH) != 0 ||
            (!line_end && left > LONGEST_LINE))
            continue;
        file_write_all(STDERR_FILENO, from, (size_t)(line - from));
        if (!line_end)
            return line;
        file_piece(courier, line, line_end);
        line = line_end;
        from = line_end + 1;
    }
    file_write_all(STDERR_FILENO, from, (size_t)(end - from));
    return end;
}

bool courier_receive(struct courier *courier, int descriptor)
{
    ssize_t got = read(descriptor, courier->pending + courier->pending_size,
                       sizeof courier->pending - courier->pending_size);
    if (got <= 0)
        return false;
    const char *end = courier->pending + courier->pending_size + got;
    const char *rest = sort_out(courier, courier->pending, end);
    courier->pending_size = (size_t)(end - rest);
    memmove(courier->pending, rest, courier->pending_size);
    return true;
}

/*
 * A launcher forwards a pipe's content in pieces of a fixed size, and another rank's output may
 * come between two of them. Writing only to an empty pipe keeps each piece to whole lines.
 */
static void await_empty_pipe(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) < 0 || !S_ISFIFO(status.st_mode))
        return;
    for (int unread, waits = 0;
         waits < MOST_WAITS && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0; waits++)
        usleep(100);
}

/* The sender of a rank's file, which it gets as a stream and never holds whole. */
struct sender {
    const char *token;
    int rank;
};

static ssize_t send_lines(void *context, const char *text, size_t size)
{
    const struct sender *sender = context;
    for (size_t done = 0; done < size;) {
        char lines[PIECES_AT_ONCE * LONGEST_LINE], *end = lines;
        for (int i = 0; i < PIECES_AT_ONCE && done < size; i++) {
            end += snprintf(end, LONGEST_LINE - PIECE_SIZE, "%c%.*s%d ", LINE_START, TOKEN_LENGTH,
                            sender->token, sender->rank);
            for (size_t sent = 0; sent < PIECE_SIZE && done < size; sent++, done++)
                *end++ = (char)(text[done] == '\n' ? ' ' : text[done]);
            *end++ = '\n';
        }
        await_empty_pipe();
        if (file_write_all(STDERR_FILENO, lines, (size_t)(end - lines)) < 0)
            return 0;
    }
    return (ssize_t)size;
}

struct parcel {
    const struct cw_result *result;
    enum json_form form;
};

static int write_parcel(FILE *stream, enum output_format format, const void *context)
{
    (void)format;
    const struct parcel *parcel = context;
    return result_write_json_as(stream, parcel->result, parcel->form);
}

int courier_send(const char *address, const struct cw_result *result)
{
    int rank = result->runs[0]->rank;
    if (strlen(address) <= TOKEN_LENGTH || rank < 0)
        return error_set(EINVAL, "the launcher did not tell this process its rank");
    bool is_full = address[TOKEN_LENGTH] == *FULL_MARK;
    const struct parcel parcel = {result, is_full ? JSON_FULL : JSON_DENSE};
    const char *folder = address + TOKEN_LENGTH + is_full;
    char path[PATH_MAX];
    name_sign(path, folder, address);
    /* On another host, any user could have made a folder of that name. */
    struct stat sign;
    bool is_shared = lstat(path, &sign) == 0 && sign.st_uid == geteuid();
    name_file(path, folder, (unsigned long)rank);
    if (is_shared &&
        output_write(&(struct output){FORMAT_JSON, .path = path}, write_parcel, &parcel) >= 0)
        return 0;

    struct sender sender = {address, rank};
    FILE *stream = fopencookie(&sender, "w", (cookie_io_functions_t){.write = send_lines});
    if (!stream)
        return error_no_memory();
    char buffer[PIECES_AT_ONCE * PIECE_SIZE];
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    int outcome = write_parcel(stream, FORMAT_JSON, &parcel);
    if (fflush(stream) != 0 || ferror(stream))
        outcome = error_from_errno("cannot send the result");
    fclose(stream);
    return outcome;
}
