/* Divides a host's CPUs among its ranks. Each rank computes the same division by itself. */
#pragma once

#include "machine/machine.h"

struct share_rule {
    struct cpu_list pool; /* the CPUs to divide, in order; empty for all that are allowed */
    char letter;          /* a kind of domain to fill one after another, or 0 */
    unsigned per_domain;  /* ranks in each of those */
    unsigned threads;     /* CPUs a rank; 0 for an equal part of the pool, or of a domain's cores */
};

/* Reads KIND:RANKS[:THREADS], such as M:1, into a rule. */
int share_rule_parse(const char *text, struct share_rule *rule);

/* How many ranks a rule with a kind of domain places on this machine. Fails if it is none. */
int share_rule_capacity(const struct cw_machine *machine, struct arena *arena,
                        const struct share_rule *rule);

/* Fills in a list for each of the host's `count` ranks. Fails if two would share a CPU. */
int shares_divide(const struct cw_machine *machine, struct arena *arena,
                  const struct share_rule *rule, struct cpu_list *shares, unsigned count);
