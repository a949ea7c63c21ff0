#include "run/control.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

/* What a pipe holds. After that much the run's own deadlines get their turn. */
enum { MOST_BYTES_AT_ONCE = 64 << 10 };

/* Holding both ends means that neither side blocks, and that writers may come and go. */
static int open_pipe(const char *path, int *descriptor)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISFIFO(status.st_mode))
        return error_set(EINVAL, "'%s' is not a named pipe; make one with mkfifo", path);
    *descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return *descriptor < 0 ? error_from_errno("cannot open %s", path) : 0;
}

static bool is_same_pipe(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

int control_open(struct control *control, const char *names)
{
    *control = (struct control){.commands = -1, .answers = -1};
    if (!names)
        return 0;
    size_t length = strcspn(names, ",");
    char *first = strndup(names, length);
    int result = first ? open_pipe(first, &control->commands) : error_no_memory();
    free(first);
    if (result < 0 || !names[length])
        return result;
    TRY(open_pipe(names + length + 1, &control->answers));
    if (is_same_pipe(control->commands, control->answers))
        return error_set(EINVAL, "commands and answers need a named pipe each");
    return 0;
}

void control_close(struct control *control)
{
    if (control->commands >= 0)
        close(control->commands);
    if (control->answers >= 0)
        close(control->answers);
    free(control->borrowers);
    *control = (struct control){.commands = -1, .answers = -1};
}

static void forget_borrower(struct control *control, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < control->borrower_count; i++)
        if (strcmp(control->borrowers[i], name) != 0)
            memmove(control->borrowers[kept++], control->borrowers[i], sizeof(control_line));
    control->borrower_count = kept;
}

static enum command add_borrower(struct control *control, const char *name)
{
    control_line *more =
        reallocarray(control->borrowers, control->borrower_count + 1, sizeof(control_line));
    if (!more)
        return COMMAND_UNKNOWN;
    control->borrowers = more;
    forget_borrower(control, name);
    if (control->borrower_count == MOST_BORROWERS)
        return COMMAND_TOO_MANY;
    snprintf(more[control->borrower_count++], sizeof(control_line), "%s", name);
    return COMMAND_YIELD;
}

/* "enable" and "disable" are perf's words. */
static enum command command_of(const char *word, size_t length)
{
    static const struct {
        const char *word;
        enum command command;
    } words[] = {{"", COMMAND_NONE},           {"on", COMMAND_ON},        {"enable", COMMAND_ON},
                 {"off", COMMAND_OFF},         {"disable", COMMAND_OFF},  {"yield", COMMAND_YIELD},
                 {"reclaim", COMMAND_RECLAIM}, {"reopen", COMMAND_REOPEN}};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strlen(words[i].word) == length && strncasecmp(word, words[i].word, length) == 0)
            return words[i].command;
    return COMMAND_UNKNOWN;
}

static enum command take_line(struct control *control)
{
    char *word = text_trim(control->line);
    size_t length = strcspn(word, " \t");
    const char *name = text_trim(word + length);
    enum command command = command_of(word, length);
    if (command == COMMAND_YIELD)
        return add_borrower(control, name);
    if (command != COMMAND_RECLAIM)
        return *name ? COMMAND_UNKNOWN : command;
    if (*name)
        forget_borrower(control, name);
    else
        control->borrower_count = 0;
    return command;
}

enum command control_next(struct control *control)
{
    for (char byte; control->commands >= 0 && control->taken++ < MOST_BYTES_AT_ONCE &&
                    read(control->commands, &byte, 1) == 1;) {
        if (byte != '\n') {
            if (control->length < sizeof control->line - 1)
                control->line[control->length++] = byte;
            continue;
        }
        control->line[control->length] = '\0';
        control->length = 0;
        enum command command = take_line(control);
        if (command)
            return command;
    }
    control->taken = 0;
    return COMMAND_NONE;
}

void control_answer(const struct control *control, enum command command)
{
    const char *answer = command == COMMAND_UNKNOWN    ? "unknown command\n"
                         : command == COMMAND_TOO_MANY ? "too many names\n"
                                                       : "ack\n";
    if (control->answers >= 0)
        file_write_all(control->answers, answer, strlen(answer));
}
