/*
 * Reads a host file, and deals ranks to its hosts as the launcher itself would. The lines "host",
 * "host:N" and "host slots=N [max_slots=M]" are read for every launcher.
 */
#pragma once

#include <stdbool.h>

#include "support/arena.h"

enum host_rules {
    HOST_RULES_SLURM,    /* line by line; only bare hosts take more ranks than they have slots */
    HOST_RULES_OPEN_MPI, /* the same, but host by host */
    HOST_RULES_HYDRA,    /* line by line, and from the top again when all slots are taken */
};

struct host_entry {
    const char *name;
    unsigned slots;
    unsigned most; /* ranks that it may ever take; 0 for no limit */
    bool is_bare;  /* it is named once, with no number */
    unsigned ranks;
};

struct host_line {
    size_t host; /* an index of hosts.items */
    unsigned slots;
};

struct hosts {
    enum host_rules rules;
    struct host_entry *items; /* each once, however often and under whatever names it appears */
    size_t count;
    struct host_line *lines;
    size_t line_count;
    /* The file says what no list of hosts can, such as a port, so the launcher must read it. */
    bool is_for_launcher;
};

struct host_demand {
    unsigned ranks;     /* 0 fills every slot */
    bool evenly;        /* one rank to each host in turn, rather than slot after slot */
    bool oversubscribe; /* go on when all slots are taken, as Hydra always does */
};

/* `text` is cut up in place; `file` is for messages. */
int hosts_parse(struct arena *arena, char *text, const char *file, enum host_rules rules,
                struct hosts *hosts);

/* Sets each host's ranks, and gives their sum. */
int hosts_deal(struct hosts *hosts, struct host_demand demand);
