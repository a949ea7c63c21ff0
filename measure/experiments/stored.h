/* Stored results, from files and folders. */
#pragma once

#include "results/result.h"

/* Zeroed is empty. The results share their memory, so they go together. */
struct stored {
    bool keeps_whole; /* no rank is packed, so that the files may go once they are read */
    bool is_excerpt;  /* of a job, so it is no fault that ranks are missing or have failed */
    bool has_repeats; /* if the first file holds a whole job, each file is a job of its own */
    struct arena arena;
    struct cw_result **results; /* one for each file, but one for all the ranks of a job */
    size_t count;
    struct cw_result *job;
    bool is_incomplete; /* a file could not be read, or a rank failed or is missing */
};

/* Names on stderr what is wrong with a file, and goes on. Ends the tool if nothing is left. */
void stored_load(struct stored *stored, char *const *paths, size_t path_count);
void stored_release(struct stored *stored);
