/* From the address that names a parallel region in the ledger to its place in the source. */
#pragma once

#include "results/result.h"

/*
 * "omp:solve@cg.c:41", or with less to go by "omp:solve@app+0x1a40" or "omp:app+0x1a40". A name
 * that was given before gets a number, "#2". NULL when memory runs out.
 */
const char *site_name_of(struct cw_result *result, const char *site);
/* Call it between runs. */
void site_names_forget(void);
