/* Encodes an event of the CPU's table for this machine. */
#pragma once

#include "events/encoding.h"

/*
 * Gives 1 if the table has the name, else 0. An encoding that a CPU file has filled keeps its
 * codes, and gains the table's errata and its other kinds of core.
 */
int encode_table_name(const struct encoder *encoder, const char *name, struct encoding *encoding);
/* The same for the entries of one event, of which there must be some. */
int encode_table_entries(const struct encoder *encoder, struct table found,
                         struct encoding *encoding);
