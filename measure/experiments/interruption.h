/* Lets an experiment outlive Ctrl-C for long enough to report what is done. */
#pragma once

/* From now on, a signal that would end us between two runs only shows in ending_request(). */
void interruption_defer(void);
