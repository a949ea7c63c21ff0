/* The two ways in which pin replaces itself: with the program, or with an MPI launcher. */
#include <stdlib.h>

#include <corewise/base.h>

#include "cli/launcher.h"
#include "cli/message.h"
#include "launch/start.h"
#include "request.h"

void become_program(const struct pin_request *request, const struct placement *placement)
{
    int status = start_in_place(&lasting, placement, request->argv);
    say_error("%s", cw_last_error());
    exit(status);
}

void become_launcher(const struct pin_request *request, unsigned per_bare_host)
{
    struct launcher_job launch = {&request->placement.ranks, request->placement.cpus,
                                  .rank_command = request->rank_command,
                                  .per_bare_host = per_bare_host};
    char **command = launcher_command(&launch);
    if (request->placement.ranks.dry_run)
        exit(finish_stdout(EXIT_SUCCESS));
    become_program(&(struct pin_request){.argv = command}, &(struct placement){0});
}
