/* One group's or region's tables: Raw, Metric, and the STAT of each. */
#pragma once

#include "blocks.h"
#include "columns.h"

struct table_style {
    bool by_rank;           /* likwid-mpirun's columns and rows */
    bool always_statistics; /* also for a single column */
    bool zero_if_undefined; /* 0/0; what was not counted stays "-" */
};

enum table_kind { RAW, RAW_STAT, METRIC, METRIC_STAT, TABLE_KINDS };

/* A block's first row is its heading. Those that do not apply have no rows. */
struct likwid_tables {
    struct block region_info;
    struct block of[TABLE_KINDS];
};

struct likwid_tables tables_of_topic(const struct topic *topic, const struct table_style *style);
