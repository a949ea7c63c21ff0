/* The site's own program of our name, which the layer hides on PATH, does what we cannot. */
#pragma once

#include "run/engine.h"

/* Keeps the command line, before anything changes it. */
void site_program_keep_words(int argc, char **argv);

bool site_program_exists(void);

/* Becomes that program, with the layer off its paths. Returns if the layer hides none. */
void site_program_take_over(const char *need);
/* The same if the site has a filter for the file's suffix. */
void site_program_for_filter(const char *file);
/* The same if a group has Lua code. */
void site_program_for_lua(const struct run_request *request);
/*
 * The same if we cannot count all of it and the site has a daemon. The measured program keeps our
 * libraries, which it may need, unless its regions are to be counted.
 */
void site_program_for_daemon(const struct run_request *request, bool regions);
/* The same if the expression, which may be NULL, names a G domain. */
void site_program_for_cpus(const char *expression);
