/*
 * Finds the events that a virtual machine's host withholds. KVM, for one, lets its owner filter
 * events, and tells the guest nothing: such an event opens, runs and reads 0 for ever.
 *
 * So in a virtual machine the plan's core counters count a little known work. If all the events of
 * a quantity that this work must raise read 0, they are filtered. They are recognised by their
 * codes, and so whatever the user has called them.
 */
#pragma once

#include "events/plan.h"

/* Moves each filtered counter of a probed plan to a batch with a gap, as plan_probe() does. */
int plan_find_filtered(struct plan *plan, struct catalog *catalog);
