/* LIKWID's timer calls, on the CPU's tick counter. */
#pragma once

/* The clock that formulas call nominal, or 0 where the ticks do not tell it. */
double timer_nominal_hz(void);
