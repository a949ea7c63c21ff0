/*
 * The events that take a profile's samples. Each event is sampled by itself: reading them all at a
 * timer's samples would give every one the shape of the time profile.
 *
 * A hardware event is sampled by the very counter that gives its total, so a profile takes no
 * counter of its own. The kernel varies the period, as nobody knows the event's rate beforehand.
 *
 * CPU time and faults cost no counter, and each gets two samplers with unrelated fixed periods. A
 * loop can fall into step with one of them, but then the two disagree, and the error says so.
 */
#pragma once

#include "profile/key_table.h"
#include "profile/rings.h"
#include "run/request.h"

enum { TIME_CHANNEL = 0, SAMPLERS_PER_CHANNEL = 2 };

/* What is sampled. Events of several groups may have the same channel. */
struct channel {
    struct counter counter;
    uint64_t periods[SAMPLERS_PER_CHANNEL]; /* 0 for a hardware event */
    size_t group;                           /* of a hardware event */
    uint64_t total;                         /* of a software event, once the samplers are stopped */
    bool was_throttled;
};

/* An open event, by the kernel's id. */
struct sampler {
    struct table_key key;
    size_t channel, which;
};

/* Zeroed is closed. */
struct samplers {
    struct arena arena;
    struct channel *channels;
    size_t channel_count;
    struct key_table by_id;
    struct rings rings;
    struct own_event *own; /* those that are not the run's */
    size_t own_count;
    struct task_list tasks; /* that they were opened on */
    bool has_stacks;        /* in the samples of time */
};

/* Asks the run's counters to sample. Call it before they are opened. */
void samplers_prepare(struct counter_set *set);
/* Fails with a clause that says why, and perhaps a remedy. Close them even then. */
int samplers_open(struct samplers *samplers, const struct progress *progress, bool with_stacks);
void samplers_switch(const struct samplers *samplers, bool on);
/* Switches them off, and reads the totals. */
void samplers_stop(struct samplers *samplers);
void samplers_close(struct samplers *samplers);

/* NO_INDEX if the event is not sampled. */
size_t samplers_channel_of(const struct samplers *samplers, const struct plan *plan, size_t group,
                           size_t event);
/* What a sample of either of a software channel's samplers stands for. */
double channel_weight(const struct channel *channel);
