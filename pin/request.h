/*
 * What pin was asked to do. Start-up is mostly dynamic linking, so pin itself links only libc and
 * loads a module for a request that needs more: pin-machine.so brings hwloc, for domains and
 * memory, and pin-report.so brings tables and JSON as well, for -p and --audit.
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
    const char *delimiter;
    char *const *argv; /* the program's */
    struct voice voice;
};

/* Each module's entry. Returns pin's exit status. */
__attribute__((visibility("default"))) int pin_module_main(const struct pin_request *request);

/* Becomes the program, or ends pin. */
_Noreturn void become_program(const struct pin_request *request, const struct placement *placement);

/* Becomes the MPI launcher, which starts pin again for each rank; or ends pin. */
_Noreturn void become_launcher(const struct pin_request *request);

/* -p. Returns the exit status. */
int print_listing(const struct pin_request *request);

/* Loads the machine and resolves the request on it, or ends pin. Only in the modules. */
struct placement resolve_request(const struct pin_request *request, struct cw_machine **machine);
