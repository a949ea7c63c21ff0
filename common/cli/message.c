#include "cli/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <corewise/base.h>

#include "support/text.h"

struct arena lasting;
struct voice voice = {.tool = "corewise", .failure_status = EXIT_FAILURE};

/* A later line that starts with a blank is preformatted, like the ^ under an expression. */
static void say_folded(char *text)
{
    char *folded = NULL;
    size_t size;
    FILE *stream = open_memstream(&folded, &size);
    FILE *out = stream ? stream : stderr;
    unsigned column = (unsigned)fprintf(out, "%s: ", voice.tool);
    for (const char *line; (line = strsep(&text, "\n")); column = 0) {
        if (!column && *line == ' ')
            fprintf(out, "%s\n", line);
        else
            text_write_folded(out, line_width(stderr), column, line);
    }
    if (stream && fclose(stream) == 0)
        fputs(folded, stderr);
    free(folded);
}

/* One write a message, so that the ranks of a job do not cut into each other's lines. */
static void say(bool folds, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    if (text && folds && isatty(STDERR_FILENO))
        say_folded(text);
    else
        fprintf(stderr, "%s: %s\n", voice.tool, text ? text : format);
    free(text);
}

#define SAY(folds, format)                                                                         \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        say(folds, format, arguments);                                                             \
        va_end(arguments);                                                                         \
    } while (0)

void say_error(const char *format, ...)
{
    SAY(true, format);
}

void say_note(const char *format, ...)
{
    if (!voice.quiet)
        SAY(true, format);
}

void say_detail(const char *format, ...)
{
    if (voice.verbose)
        SAY(false, format);
}

void die(const char *format, ...)
{
    SAY(true, format);
    exit(voice.failure_status);
}

void die_usage(const char *format, ...)
{
    SAY(true, format);
    if (voice.usage_hint)
        say_error("%s", voice.usage_hint);
    fprintf(stderr, "Try '%s --help'.\n", voice.tool);
    exit(voice.failure_status);
}

void die_of_last_error(void)
{
    die("%s", cw_last_error());
}

int finish_stdout(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say_error("cannot write to standard output: %s", strerror(errno));
    return voice.failure_status;
}

bool wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

unsigned line_width(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void write_folded(FILE *stream, unsigned column, const char *text)
{
    text_write_folded(stream, line_width(stream), column, text);
}
