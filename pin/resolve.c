/* Turns pin's request into a placement on the machine. Both pin and its module link this. */
#include "machine/shortcut.h"
#include "request.h"
#include "support/job.h"

unsigned request_needs(const struct pin_request *request)
{
    const struct placement_options *options = &request->placement;
    return placement_options_needs(options) |
           (placement_options_touch_memory(options) ? 0 : MACHINE_CPUS_ONLY);
}

struct cw_machine *load_by_short_path(const struct pin_request *request)
{
    const struct placement_options *options = &request->placement;
    if (request->common.input || options->audit || options->memory)
        return NULL;
    bool looks_further = options->ranks.per_domain || options->ranks.per_rank;
    return machine_load_short(looks_further ? NULL : options->cpus, request_needs(request));
}

struct placement resolve_request(const struct pin_request *request,
                                 const struct cw_machine *machine)
{
    struct placement_options options = request->placement;
    /* The default comes after loading, so that with nothing asked for a launcher's mask stands. */
    bool is_placed = options.cpus || ranks_want_shares(&options.ranks, NULL);
    /* Ranks may have one mask in common, and would all put their threads on its first CPUs. */
    if (!is_placed && rank_may_share_host(job_member()) && !options.ranks.no_share)
        say_note(
            "the launcher's binding stands; --threads or --per-domain pins each rank's threads");
    else if (!is_placed)
        options.cpus = "N";
    return placement_options_resolve(&lasting, &options, machine);
}
