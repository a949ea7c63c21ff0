/*
 * Totals over ranks. Events add up by name and quantities by meaning, so hosts may differ in CPU.
 * A shared unit counts once a host, and belongs to no rank.
 */
#pragma once

#include "analysis/ranks.h"
#include "results/sheet.h"

/* A column for each rank ("rank3", in the topic's order), then each shared unit ("host/S0").
 */
int sheet_by_rank(struct arena *arena, const struct topic *topic, struct sheet *sheet);

/*
 * The same in little memory, however many ranks there are. Beyond 256, a column stands for a band
 * of ranks or units, and has the worst or else the highest of their values. The statistics are
 * still those of all, and each line has its spread.
 */
int sheet_in_bands(struct arena *arena, const struct topic *topic, struct sheet *sheet);

/* A topic as each host that has it sees it, in the order of the job's hosts. Sheets only. */
int topic_split_by_host(struct arena *arena, const struct job *job, const struct topic *topic,
                        struct topic **topics, size_t *count);

/* A column for each host. Lines and totals are those of `by_rank`. */
int sheet_by_host(struct arena *arena, const struct job *job, const struct topic *topic,
                  const struct sheet *by_rank, struct sheet *sheet);

/* A rank's section without the rows of shared units. */
int section_of_rank(struct arena *arena, const struct section *section, struct section *own);
