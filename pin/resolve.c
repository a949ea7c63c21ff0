/* Turns pin's request into a placement on the machine, for both modules. */
#include "cli/load_machine.h"
#include "request.h"
#include "support/job.h"

struct placement resolve_request(const struct pin_request *request, struct cw_machine **machine)
{
    struct placement_options options = request->placement;
    unsigned flags = placement_options_touch_memory(&options) ? 0 : MACHINE_CPUS_ONLY;
    *machine = load_machine(request->common.input, flags | placement_options_needs(&options));
    /* Only now, so that with nothing asked for a launcher's mask stands. */
    bool is_placed = options.cpus || ranks_want_shares(&options.ranks, NULL);
    /* Ranks may have one mask in common, and would all put their threads on its first CPUs. */
    if (!is_placed && job_member().local_count > 1 && !options.ranks.no_share)
        say_note(
            "the launcher's binding stands; --threads or --per-domain pins each rank's threads");
    else if (!is_placed)
        options.cpus = "N";
    return placement_options_resolve(&lasting, &options, *machine);
}
