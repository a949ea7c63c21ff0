/* The orders in which CPUs are taken from domains, for our expressions and LIKWID's. */
#pragma once

#include "machine/machine.h"

enum dealing {
    DEAL_SCATTER,   /* cores first, listed as dealt */
    DEAL_BALANCED,  /* compactly, listed domain by domain */
    DEAL_CBALANCED, /* cores first, listed domain by domain in compact order */
};

/* As expressions spell them. */
static const char *const dealing_names[] = {"scatter", "balanced", "cbalanced"};

/* Reorders a compact list: the first of its threads on each core, then each second one, ... */
int order_cores_first(const struct cw_machine *machine, struct arena *arena,
                      const struct cpu_list *compact, struct cpu_list *ordered);

/*
 * Deals up to `count` allowed CPUs out to the domains in turn, passing over those that are full.
 * No CPU is dealt twice, even where domains overlap, so the list may come out shorter.
 */
int order_dealt(const struct cw_machine *machine, struct arena *arena, struct domain_span domains,
                enum dealing dealing, size_t count, struct cpu_list *dealt);
