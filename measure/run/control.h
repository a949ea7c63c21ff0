/* Commands from outside: lines on one named pipe, each answered on another if there is one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum command {
    COMMAND_NONE,
    COMMAND_ON,
    COMMAND_OFF,
    COMMAND_YIELD,   /* "yield [NAME]": someone needs the hardware's counters */
    COMMAND_RECLAIM, /* "reclaim NAME": that one no longer does; without a name, nobody does */
    COMMAND_REOPEN,
    COMMAND_TOO_MANY, /* a "yield" beyond MOST_BORROWERS */
    COMMAND_UNKNOWN
};

enum { MOST_BORROWERS = 1024 };

typedef char control_line[96];

struct control {
    int commands, answers; /* -1 if not open */
    control_line line;     /* the latest command, as far as it has come */
    size_t length;
    size_t taken;            /* bytes since control_next() last gave COMMAND_NONE */
    control_line *borrowers; /* the names of those who need the counters */
    size_t borrower_count;
};

/* `names` is "FIFO", "FIFO,ANSWER_FIFO" or NULL. Close the control even after a failure. */
int control_open(struct control *control, const char *names);
void control_close(struct control *control);

/* The next whole line that is waiting. A writer that never pauses still lets it give none. */
enum command control_next(struct control *control);
void control_answer(const struct control *control, enum command command);
