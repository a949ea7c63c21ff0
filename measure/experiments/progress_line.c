#include "experiments/progress_line.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/message.h"
#include "support/clock.h"

enum { QUIET_NS = 500000000, BAR_WIDTH = 10 };

struct progress_line progress_line_new(size_t variant_count, size_t rounds)
{
    struct variant_pace *paces = NEW(struct variant_pace, variant_count);
    for (size_t i = 0; i < variant_count; i++)
        paces[i].left = rounds;
    return (struct progress_line){paces, variant_count, .began_ns = clock_now_ns()};
}

/* A job in the background must not write over what the user is typing. */
static bool is_watched(void)
{
    const char *terminal = getenv("TERM");
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return !voice.quiet && isatty(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp()) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A variant that has not run yet is taken to be like the others. */
static double seconds_left(const struct progress_line *line, const struct variant_pace *all)
{
    double seconds = 0;
    for (const struct variant_pace *pace = line->paces; pace < line->paces + line->variant_count;
         pace++) {
        const struct variant_pace *model = pace->done ? pace : all;
        seconds += (double)pace->left * model->seconds / (double)model->done;
    }
    return seconds;
}

void progress_line_start(struct progress_line *line, bool is_warmup)
{
    line->started_ns = clock_now_ns();
    struct variant_pace all = {0};
    for (size_t i = 0; i < line->variant_count; i++) {
        all.done += line->paces[i].done;
        all.left += line->paces[i].left;
        all.seconds += line->paces[i].seconds;
    }
    if (!all.done || line->started_ns - line->began_ns < QUIET_NS || !is_watched())
        return;
    double left = seconds_left(line, &all);
    int filled = (int)(BAR_WIDTH * all.seconds / (all.seconds + left));
    unsigned long whole = (unsigned long)ceil(left);
    char text[128], time[48];
    if (whole < 3600)
        snprintf(time, sizeof time, "%lu:%02lu", whole / 60, whole % 60);
    else
        snprintf(time, sizeof time, "%lu:%02lu:%02lu", whole / 3600, whole / 60 % 60, whole % 60);
    int length = snprintf(text, sizeof text, "[%-*.*s] %s %zu of %zu, %s left", BAR_WIDTH, filled,
                          "##########", is_warmup ? "warm-up" : "run", all.done + 1,
                          all.done + all.left, time);
    int column = (int)line_width(stderr) - length;
    /* Saves the cursor, moves to the column, and restores the cursor. */
    line->is_shown = column > 0 && dprintf(STDERR_FILENO, "\0337\033[%dG%s\0338", column, text) > 0;
}

void progress_line_stop(struct progress_line *line, size_t variant, bool drops_out)
{
    struct variant_pace *pace = &line->paces[variant];
    pace->done++;
    pace->left = drops_out ? 0 : pace->left - 1;
    pace->seconds += (double)(clock_now_ns() - line->started_ns) / 1e9;
    /* Erases from the cursor on, where none of the program's output is. */
    if (line->is_shown)
        dprintf(STDERR_FILENO, "\033[K");
    line->is_shown = false;
}
