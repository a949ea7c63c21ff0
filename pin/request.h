/*
 * What pin was asked to do. Start-up is mostly dynamic linking, so pin itself links only libc. It
 * reads the usual domains straight from sysfs, and loads pin-module.so, which brings hwloc, tables
 * and JSON, for all else: K and G domains, --mem, an unusual machine, -p and --audit.
 */
#pragma once

#include "cli/common_options.h"
#include "cli/message.h"
#include "cli/placement_options.h"

enum { REPORT_FORMATS = FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON };

struct pin_request {
    struct common_options common;
    struct placement_options placement;
    bool print;
    unsigned pid; /* of a running process, or 0 */
    const char *delimiter;
    char *const *argv;         /* the program's */
    struct texts rank_command; /* what a launcher is to start, if pin starts one */
    struct voice voice;
};

/* The module's entry. Returns pin's exit status. */
__attribute__((visibility("default"))) int pin_module_main(const struct pin_request *request);

/* Becomes the program, or ends pin. */
_Noreturn void become_program(const struct pin_request *request, const struct placement *placement);

/* Becomes the MPI launcher, which starts pin again for each rank; or ends pin. */
_Noreturn void become_launcher(const struct pin_request *request, unsigned per_bare_host);

/* -p. Returns the exit status. */
int print_listing(const struct pin_request *request);

/* The machine_flags that the request needs. */
unsigned request_needs(const struct pin_request *request);
/* The machine without hwloc's help, or NULL where that will not do. */
struct cw_machine *load_by_short_path(const struct pin_request *request);
/* Ends pin if the request cannot be met. */
struct placement resolve_request(const struct pin_request *request,
                                 const struct cw_machine *machine);
