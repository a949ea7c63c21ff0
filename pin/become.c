#include <stdlib.h>

#include <corewise/base.h>

#include "cli/launcher.h"
#include "launch/start.h"
#include "request.h"

void become_program(struct arena *arena, const struct pin_request *request,
                    const struct placement *placement)
{
    int status = start_in_place(arena, placement, request->argv);
    say_error("%s", cw_last_error());
    exit(status);
}

void become_launcher(struct arena *arena, const struct pin_request *request)
{
    const struct rank_options *ranks = &request->placement.ranks;
    struct launcher_job launch = {ranks, request->placement.cpus,
                                  .rank_command =
                                      rank_command(arena, ranks, "", NULL, request->argv)};
    become_program(arena, &(struct pin_request){.argv = launcher_command(arena, &launch)},
                   &(struct placement){0});
}
