/* What topo was asked to show, and the parts that show it. */
#pragma once

#include <stdio.h>

#include "machine/machine.h"

/* Tables fold what repeats once they have more rows than this. */
enum { FOLD_ABOVE = 8 };

struct view {
    const struct cw_machine *machine;
    bool caches, clock, drawing, io, threads;
    const char *highlight;   /* the expression, or NULL */
    struct cpu_list *landed; /* for each of machine->cpus, the threads that it puts there */
    double nominal_hz;       /* 0 if unknown */
};

static inline const struct cpu_list *threads_on(const struct view *view,
                                                const struct machine_cpu *cpu)
{
    return &view->landed[cpu - view->machine->cpus];
}

static inline bool is_restricted(const struct cw_machine *machine)
{
    return idset_count(&machine->allowed) < machine->cpu_count;
}

static inline bool has_dies(const struct cw_machine *machine)
{
    return machine_domain_count(machine, 'D') > machine_domain_count(machine, 'S');
}

/* overview.c */
void print_heading(FILE *stream, const struct view *view);
void print_domains(FILE *stream, const struct view *view);
void print_caches(FILE *stream, const struct view *view);

/* memory.c */
void print_memory(FILE *stream, const struct view *view);

/* tables.c */
void print_threads(FILE *stream, const struct view *view);
void print_devices(FILE *stream, const struct view *view);

/* clocks.c */
struct cpu_clock {
    uint64_t min_khz, base_khz, max_khz, current_khz; /* 0 if unknown */
    const char *governor;                             /* "" if unknown */
};

struct cpu_clock clock_of(const struct cw_machine *machine, unsigned cpu);
/* "on", "off", or NULL if unknown. */
const char *boost_state(const struct cw_machine *machine);
void print_clocks(FILE *stream, const struct view *view);

/* draw_text.c, draw_svg.c */
void draw_in_terminal(FILE *stream, const struct view *view);
void draw_svg(FILE *stream, const struct view *view);

/* document.c */
void write_json(FILE *stream, const struct view *view);
void write_csv(FILE *stream, const struct view *view);
