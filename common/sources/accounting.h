/*
 * The kernel's accounting as a source. It needs no permission, so it also stands in for the
 * software events that perf_event refuses.
 */
#pragma once

#include "sources/source.h"

extern const struct source accounting_source;

/* The accounts that add up to what a counter counts, as ACCOUNT_BIT()s; 0 if there are none. */
uint64_t accounts_for(const struct counter *counter);

/* Whether two counters' accounts are read in the same way, and so may share a batch. */
bool accounts_read_alike(uint64_t some, uint64_t others);
