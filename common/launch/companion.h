/* Finds the files that are installed with the tools, relative to the running tool. */
#pragma once

#include "support/arena.h"

#define PLACER_FILE "libcorewise-placer.so"
#define FOLLOWER_FILE "pin-follow"
#define WITNESS_FILE "signal-witness"

/* The file's absolute path, in an installation or in the build tree. */
int companion_find(struct arena *arena, const char *name, const char **path);
