/* Reads small files and folders whole, such as those of sysfs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/arena.h"

/* Reads a text file of at most `limit` bytes, and refuses one that is larger or not text. */
int file_read_text(struct arena *arena, const char *path, size_t limit, char **text);

/* The names in a folder, without dot files, in natural order (imc_2 before imc_10). */
int file_list(struct arena *arena, const char *folder, const char ***names, size_t *count);

/* As much of a file of sysfs or procfs as fits, as a text; false if it cannot be read. */
bool file_read_start(const char *path, char *buffer, size_t size);
/* A one-line file of sysfs or procfs without its line end, or false if it cannot be read. */
bool file_read_value(const char *path, char *buffer, size_t size);
bool file_read_integer(const char *path, long long *value);

/* write() until all is written. Sets errno and returns -1 on failure, as write() does. */
int file_write_all(int descriptor, const void *bytes, size_t size);
