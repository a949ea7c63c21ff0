/* The lines and call stacks of profiles, added up by name over ranks or repeats. */
#pragma once

#include "analysis/name_index.h"
#include "results/result.h"

/*
 * Adds a frame's samples to the one of its name and caller, which may be new, and gives the index
 * of that; or -ENOMEM. `known` serves one profile only. The name is not copied.
 */
int profile_add_frame(struct arena *arena, struct profile *profile, struct name_index *known,
                      const struct profile_frame *frame);
/* Adds a line's samples to the profile in the same way. */
int profile_add_line(struct arena *arena, struct profile *profile, struct name_index *known,
                     const struct profile_line *line);

/* The sum is zeroed if none of the runs has a profile. */
int profiles_add_up(struct arena *arena, struct run *const *runs, size_t count,
                    struct profile *sum);

/* For each frame, its samples and those of all that it calls. NULL when memory runs out. */
uint64_t *profile_inclusive(struct arena *arena, const struct profile *profile);
