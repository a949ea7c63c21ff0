/*
 * A rank of a large job keeps only its totals in memory, packed into a few dozen bytes a section.
 * They are exact, and all that merging needs. Such a run has `packed` and no sections. The rows of
 * its threads and CPUs, and the lines and frames of its profile, stay in its file, from which
 * run_in_full() in store.h fetches them.
 */
#pragma once

#include <sys/stat.h>

#include "results/result.h"
#include "support/pool.h"

/* Where a run's text lies, and how to tell that the file is still the same. */
struct run_source {
    const char *path;
    size_t offset, size;
    bool is_timeline; /* the text is whole documents, and not an item of "runs" */
    off_t file_size;
    struct timespec changed;
};

struct packed_run {
    const unsigned char *bytes;
    size_t section_count;
    bool lacks_profile;       /* the lines or frames of its profile are in the file */
    struct run_source source; /* without a path if the totals are all there is */
};

/* Memory for one unpacked section at a time. Zeroed is ready. */
struct section_room {
    struct section section;
    struct row *rows;
    struct count *counts;
    size_t most_rows, most_counts;
};

/* Whether the row belongs to the host, and so is in no rank's own total. */
static inline bool row_is_shared(const struct row *row)
{
    return row->kind == SCOPE_UNIT || row->kind == SCOPE_BOX;
}

/* Packs the run's sections into the pool's arena. Their memory and the profile's may go afterwards.
 */
int run_pack(struct pool *pool, struct arena *scratch, struct run *run,
             const struct run_source *source);

/* Sections lie one after the other, from offset 0. Gives one without its rows, and moves on. */
struct section packed_next_head(const struct packed_run *packed, size_t *offset);
/* Puts the section at that offset into the room, which grows in the arena. */
int packed_section(struct arena *arena, const struct run *run, size_t offset,
                   struct section_room *room);

/* A copy of any run, packed or not, that has folded sections. */
int run_totals(struct arena *arena, const struct run *run, struct run *totals);
