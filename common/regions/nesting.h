/*
 * A region that a thread starts while it is open. That is recursion or a forgotten stop, and
 * nothing tells which until the outer call ends or does not. So each inner call is booked as it
 * ends, and a call that does end takes the place of those inside it: work counts once, and every
 * call counts.
 */
#pragma once

#include "regions/state.h"

int nesting_start(struct marker_thread *thread, struct ledger_entry *entry);
/* Ends the innermost of the inner calls. */
void nesting_stop(struct marker_thread *thread, struct ledger_entry *entry);

/* Takes back the counts of the inner calls, before the outermost one is booked. */
void nesting_take_back(const struct marker_thread *thread, struct ledger_entry *entry);
/*
 * Whether a stop belongs to a call that began on another thread, as those of untied tasks do, and
 * not to the open call of this one, which others have come and gone in since it began.
 */
bool nesting_stop_is_foreign(const struct marker_thread *thread, const struct ledger_entry *entry);
