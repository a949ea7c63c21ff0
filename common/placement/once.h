/*
 * Memory that all processes of a run share. With it a note is printed by only one of them, and the
 * placer in one process knows what it did in the others.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

/* The variable starts as ONCE_UNSET; the first process overwrites that with the segment's id. */
#define VARIABLE_ONCE "COREWISE_PIN_ONCE"
#define ONCE_UNSET "xxxxxxxx"
/* The notes that were printed, as one hexadecimal digit. It outlasts the memory at an exec. */
#define VARIABLE_SAID "COREWISE_PIN_SAID"

enum once_note { NOTE_WRAP = 1, NOTE_MANAGED = 2, NOTE_FOREIGN = 4, NOTE_COUNTED = 8 };

/* --per-process uses so many entries of a list. */
enum { MOST_WORKERS = 8192 };

/* pin/placer/processes.c explains the members after the first. */
struct run_memory {
    atomic_uint notes;
    atomic_int first_process, lock_holder;
    unsigned next_entry;
    atomic_int lineage[1021];
    int workers[MOST_WORKERS];
};

/* Call as the process starts. Without it, the process keeps track of its notes alone. */
void once_join(void);
/* NULL before once_join(), or if there is no memory to be had. */
struct run_memory *once_memory(void);
/* The notes that the run has had. */
unsigned once_said(void);

/*
 * Writes "pin: " and the two texts as a line to stderr, unless the run is quiet or has had this
 * note. It allocates nothing, so it may follow vfork().
 */
void once_say(enum once_note note, bool quiet, const char *subject, const char *rest);

/* The notes for a program whose threads are confined to the list, and not placed. */
void once_say_managed(bool quiet, const char *runtime);
void once_say_foreign(bool quiet, const char *program);
