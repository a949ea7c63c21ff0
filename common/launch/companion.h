/* The files that come with the tools, found from where the running tool lies. */
#pragma once

#include "support/arena.h"

#define PLACER_FILE "libcorewise-placer.so"
#define FOLLOWER_FILE "pin-follow"

/* The file's absolute path, in an installation or in the build tree. */
int companion_find(struct arena *arena, const char *name, const char **path);
