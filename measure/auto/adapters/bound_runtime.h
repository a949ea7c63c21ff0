/* Which of several OpenMP runtimes in a process a library belongs to. */
#pragma once

#include "lookup.h"

/* The path of the runtime that the loader has already bound one of the file's calls to, or NULL. */
const char *bound_runtime(const struct loaded_file *file);
