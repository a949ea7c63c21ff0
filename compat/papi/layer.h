/* What the parts of libpapi share. Functions return PAPI's codes. */
#pragma once

#include <stdbool.h>

#include <corewise/counters.h>

#include "papi.h"
#include "presets.h"
#include "support/macros.h"

/* Each notes a failure for PAPI_perror() and returns its code; the second is for libcorewise's. */
int fail(int code);
int fail_with(int negative_errno);
/* The calling thread's last failure in words. */
const char *failure_text(void);

int need_library(void);
void event_sets_forget(void);

/* One of our events or quantities. A PAPI event is one of them, or a sum or difference of two. */
struct operand {
    const char *typed; /* as an event set takes it */
    const char *line;  /* as its table shows it */
    const struct cw_value *value;
    bool has_warned; /* that its value is partial */
};

struct set_member {
    int code;
    struct operand first, second;
    int sign; /* of the second; 0 without one */
};

int member_of(int code, struct set_member *member);

enum { MOST_MEMBERS = 128 };

/* PAPI's events on one of our event sets. Zeroed is empty. */
struct event_selection {
    struct set_member members[MOST_MEMBERS];
    int count;
    unsigned flags;
    struct cw_counters *counters; /* NULL while it is empty */
};

/* Each gives the selection new, stopped counters of the calling thread, or leaves it as it was. */
int selection_add(struct event_selection *selection, int code);
int selection_remove(struct event_selection *selection, int code);
int selection_reopen(struct event_selection *selection);
void selection_clear(struct event_selection *selection);

/* Sets the values, or adds to them and resets. */
int selection_read(struct event_selection *selection, long long *values);
int selection_accumulate(struct event_selection *selection, long long *sums);
