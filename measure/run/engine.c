#include "run/engine.h"

#include "launch/ending.h"
#include "run/stages.h"
#include "sources/perf.h"

static int run_stages(struct run_state *state, struct launch_outcome *outcome)
{
    TRY(stage_plan(state));
    TRY(stage_set_up(state));
    TRY(stage_conduct(state, outcome));
    TRY(stage_conclude(state, outcome));
    /* The failure cut the run short, and whoever supervises a monitor must know. */
    if (state->troubled && !state->request->command)
        outcome->status = EXIT_OWN_FAILURE;
    return 0;
}

int engine_run(const struct run_request *request, struct cw_result *result,
               struct launch_outcome *outcome)
{
    struct run_state state = {.request = request, .progress = {request, .result = result}};
    size_t earlier_runs = result->run_count;
    *outcome = (struct launch_outcome){0};
    descriptor_limit_raise();
    int status = control_open(&state.control, request->control);
    if (status >= 0)
        status = run_stages(&state, outcome);
    if (status < 0) {
        result->run_count = earlier_runs;
        if (outcome->status != EXIT_CANNOT_RUN && outcome->status != EXIT_NOT_FOUND)
            outcome->status = EXIT_OWN_FAILURE;
    }
    /* timeout(1), for one, signals both us and our process group. */
    for (size_t i = 0; outcome->passed_signal && i < LENGTH(ending_signals); i++)
        signal(ending_signals[i], SIG_IGN);
    NOTIFY(&state, release);
    cgroups_close(&state.cgroups);
    counter_set_close(&state.set);
    subject_free(&state.subject);
    control_close(&state.control);
    plan_free(state.layout.plan);
    arena_release(&state.arena);
    return status;
}

int engine_check(const struct run_request *request)
{
    struct cw_result scratch = {0};
    struct run_state state = {.request = request, .progress = {request, .result = &scratch}};
    descriptor_limit_raise();
    int status = stage_plan(&state);
    plan_free(state.layout.plan);
    arena_release(&state.arena);
    arena_release(&scratch.arena);
    return status;
}
