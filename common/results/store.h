/* JSON, the stored form of a result. docs/formats.md describes it; analysis/export.h writes it. */
#pragma once

#include "results/result.h"

/* Version 1 has every value for other programs to read. Version 2, the dense form, has counts. */
enum { RESULT_FULL_VERSION = 1, RESULT_DENSE_VERSION = 2, RESULT_MOST_BYTES = 1 << 30 };

/* Adds the runs of a stored result or timeline. On failure it adds none. */
int result_read_json(struct cw_result *result, const char *bytes, size_t size);

struct stored_file {
    const char *path; /* the caller's; it must last as long as the runs */
    struct run **runs;
    size_t run_count;
    const char *error; /* why it has no runs, or NULL */
};

/*
 * Reads the files on as many threads as there are CPUs for; all that they hold lives in the arena.
 * With `may_pack`, and if the files are large together, the ranks of a job come packed (packed.h).
 * It handles SIGBUS meanwhile, so it is for the tools and not for the library's calls.
 */
int stored_files_read(struct arena *arena, struct stored_file *files, size_t count, bool may_pack);

/* The run itself, or for a packed one a copy with all its sections and rows, in the arena. */
int run_in_full(struct arena *arena, const struct run *run, const struct run **full);
