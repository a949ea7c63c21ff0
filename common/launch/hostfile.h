/* Host files: a line is "host", "host:N" or "host slots=N [max-slots=M]". */
#pragma once

#include "support/arena.h"

struct host_entry {
    const char *name;
    unsigned slots; /* ranks that it takes; 0 if the file does not say */
    unsigned ranks;
};

struct hosts {
    struct host_entry
        *items; /* each once: lines that repeat a host add to its slots, as PBS has it */
    size_t count;
};

/* `text` is cut up in place; `file` is for messages. */
int hosts_parse(struct arena *arena, char *text, const char *file, struct hosts *hosts);

/* Spreads ranks as evenly as the slots allow. 0 ranks fill every slot. Gives the number placed. */
int hosts_deal(struct hosts *hosts, unsigned ranks);
