/*
 * The components that we lack, such as cuda, are borrowed from the site's own PAPI if there is one.
 * They are numbered after ours. That library is loaded when a program first looks past what we
 * have.
 */
#pragma once

#include "natives.h"

enum { MOST_COMPONENTS = 64 };

/* The site's functions, with its own numbers for components and codes. */
extern struct site_papi {
    __typeof__(&PAPI_library_init) library_init;
    __typeof__(&PAPI_thread_init) thread_init;
    __typeof__(&PAPI_num_components) num_components, register_thread, unregister_thread;
    __typeof__(&PAPI_strerror) strerror;
    __typeof__(&PAPI_get_component_info) get_component_info;
    __typeof__(&PAPI_disable_component) disable_component, get_event_component;
    __typeof__(&PAPI_get_cmp_opt) get_cmp_opt;
    __typeof__(&PAPI_enum_cmp_event) enum_cmp_event;
    __typeof__(&PAPI_event_name_to_code) event_name_to_code;
    __typeof__(&PAPI_event_code_to_name) event_code_to_name;
    __typeof__(&PAPI_get_event_info) get_event_info;
    __typeof__(&PAPI_create_eventset) create_eventset, destroy_eventset;
    __typeof__(&PAPI_add_event) add_event, remove_event;
    __typeof__(&PAPI_start) start, reset, cleanup_eventset;
    __typeof__(&PAPI_read) read, accum, write, stop;
    __typeof__(&PAPI_overflow) overflow;
    __typeof__(&PAPI_get_overflow_event_index) get_overflow_event_index;
} site_papi;

/* Must come before any of them: starts the site, and makes the calling thread known to it. */
bool site_is_ready(void);
/* The site frees a thread's sets with the thread, so it is told of an end only where this is 0. */
extern _Thread_local int site_sets_of_thread;
/* Notes a failure of one of them for PAPI_perror(). */
int site_status(int status);
int site_code(int code);

/* For PAPI_library_init(). */
void borrowed_prepare(void);

/* One past the last of all components. */
int borrowed_components_end(void);
/* Whether the site has a rapl that works. */
bool borrowed_has_rapl(void);
/* These take a component from COMPONENT_COUNT up to that end, or that rapl. */
const char *borrowed_component_name(int component);
const PAPI_component_info_t *borrowed_component_info(int component);
int borrowed_component_option(int component, int option);
void borrowed_component_disable(int component);

bool code_is_borrowed(int code);
/* False if no borrowed component has that event. The last failure stays, unless loading failed. */
bool borrowed_event_code(const char *name, int *code);
int borrowed_event_name(int code, char *name);
int borrowed_event_component(int code);
int borrowed_event_info(int code, PAPI_event_info_t *info);
/* As PAPI_enum_cmp_event(), for a borrowed code or else a borrowed component. */
int borrowed_event_step(int *code, int step, int component);
