/* One group's regions as they nest, with each one's share of the whole run for every event. */
#pragma once

#include "analysis/ranks.h"
#include "document/document.h"

struct region_node {
    const struct topic *topic;
    unsigned depth;
};

/* Each region, followed by those within it. */
struct region_node *regions_in_tree_order(struct document *document, const struct topic **regions,
                                          size_t count);

/* Zeroed is empty, and has no whole run to relate to. */
struct region_tree {
    struct grid *grid;
    struct sheet whole; /* only the totals */
    double seconds;
    unsigned statuses; /* a bit for each that the whole run has */
};

void region_tree_relate_to(struct document *document, struct region_tree *tree,
                           const struct sheet *whole, double seconds);
/* The first region starts the tree's chapter. */
struct grid_row *region_tree_add(struct document *document, struct region_tree *tree,
                                 const struct region_node *node, const struct sheet *sheet);
