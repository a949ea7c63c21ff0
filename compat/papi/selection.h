/* PAPI's events on our event sets, which are reopened whenever anything changes. */
#pragma once

#include "borrowed_sets.h"
#include "natives.h"

/* One of our events or quantities. A PAPI event is one of them, or a sum or difference of two. */
struct operand {
    const char *typed; /* as an event set takes it */
    const char *line;  /* as its table shows it */
    int index;         /* of that line */
    bool has_warned;   /* that its value is not whole */
    const struct cw_value *value;
};

/* What PAPI_overflow() or PAPI_sprofil() asked for. Zeroed is nothing. */
struct member_overflow {
    int threshold;
    bool is_polled;      /* a timer's ticks look at its value, and its counter does not interrupt */
    long long polled_at; /* its value at the last overflow that a tick has found */
    const PAPI_sprofil_t *regions; /* the program's; NULL for PAPI_profil(), which has this one: */
    PAPI_sprofil_t region;
    int region_count, profile_flags;
};

struct set_member {
    int code;
    int piece; /* NO_PIECE for a borrowed event, which has no operands either */
    int sign;  /* of the second operand; 0 without one */
    long long offset;
    struct operand first, second;
    enum component_index component;
    struct cpu_list cpus; /* these two are as in struct native_event */
    double factor;
    struct member_overflow overflow;
};

/* Whose work counts, and how. Zeroed is the calling thread's in user mode. */
struct counting_options {
    int domain;
    bool is_multiplexed, inherits;
    bool is_system_wide; /* all that runs on the CPU; without one, on the caller's present CPU */
    pid_t attached;      /* or 0 */
    struct cpu_list cpu; /* one, or none */
};

enum { POLL_TAG = -1, NO_PIECE = -1 };

/* Zeroed is empty. It must not move while it has counters. */
struct event_selection {
    int count, piece_count;
    bool is_plain;                 /* it is one piece, which read_plain() can read as a rule */
    struct borrowed_sets borrowed; /* here, so that a reading finds its count with the others */
    struct counting_options options;
    /* For the members that overflow. It gets the selection, and a member's index or POLL_TAG. */
    void (*on_overflow)(void *selection, int tag, void *address, void *context);
    int poll_ns;
    /* Members that are confined to the same CPUs share a piece. The timer may be one more. */
    struct cw_counters *pieces[MOST_MEMBERS + 1];
    struct set_member members[MOST_MEMBERS + 1];
};

/* Each gives the selection new, stopped counters, or leaves it as it was. */
int selection_add(struct event_selection *selection, int code);
int selection_remove(struct event_selection *selection, int code);
/* The draft is a changed copy of the selection, and is used up. */
int selection_replace(struct event_selection *selection, struct event_selection *draft);
/* For an empty selection, whose counters it opens just once. After a failure, clear it. */
int selection_fill(struct event_selection *selection, const int *codes, int count);
/* Keeps the options. */
void selection_clear(struct event_selection *selection);

/* Fails for what cannot go with borrowed events, if it has any. */
int selection_check_borrowing(const struct event_selection *selection);

/* What adding the event to an empty selection with these options would give. */
int selection_try(const struct counting_options *options, int code);

/* -1 if it is no member. */
int selection_index(const struct event_selection *selection, int code);

/* Starts from zero. Counters of another thread make way for the caller's. */
int selection_start(struct event_selection *selection);
int selection_stop(struct event_selection *selection);
int selection_reset(struct event_selection *selection);

enum way_to_read {
    READ_STRICTLY,
    /*
     * Programs read a multiplexed set right after its start, and give up if that fails. So until a
     * turn can have passed, a member that waits for one reads as 0, with a warning.
     */
    READ_EARLY,
    READ_ADDING, /* to the values, and resets */
};

int selection_read(struct event_selection *selection, enum way_to_read way, long long *values);
