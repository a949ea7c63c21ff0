/* Folders of repeats: each file, or each folder of ranks within, is a start of the same program. */
#pragma once

#include "experiments/stored.h"

/* A result that borrows its runs from several that were loaded. */
struct joined {
    struct cw_result result;
    struct stored *loads;
    size_t load_count;
    bool is_incomplete;
};

/* Whether it is a folder that holds results only in further folders. */
bool folder_holds_jobs(const char *path);
/* Also takes a file, or the folder of one job. Ends the tool if it holds unlike results. */
void joined_load(struct joined *joined, char *path);
void joined_release(struct joined *joined);
