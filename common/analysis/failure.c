#include "analysis/failure.h"

#include <string.h>

#include "analysis/ranks.h"
#include "analysis/repeats.h"

/* Results from before notices had codes tell a run that was left out by these words alone. */
static const char older_words[] = "or was interrupted.";

bool run_has_notice(const struct run *run, const char *code)
{
    for (size_t i = 0; i < run->notice_count; i++)
        if (run->notices[i].code && strcmp(run->notices[i].code, code) == 0)
            return true;
    return false;
}

bool notice_is_of_other_runs(const struct notice *notice)
{
    return notice->code && (strcmp(notice->code, NOTICE_RUN_LEFT_OUT) == 0 ||
                            strcmp(notice->code, NOTICE_PLACEMENT_FAILED) == 0);
}

static bool lacks_later_run(const struct run *run)
{
    for (size_t i = 0; i < run->notice_count; i++)
        if (!run->notices[i].code && strstr(run->notices[i].pattern, older_words))
            return true;
    return run_has_notice(run, NOTICE_RUN_LEFT_OUT) || run_has_notice(run, NOTICE_GROUPS_LEFT_OUT);
}

bool run_broke_off(const struct run *run)
{
    return run->exit_status || run->signal || run->is_cut ||
           run_has_notice(run, NOTICE_INTERRUPTED);
}

static const char *failure_of_run(struct arena *arena, const struct run *run)
{
    if (run->signal)
        return arena_printf(arena, "the program was killed by signal %d", run->signal);
    if (run->exit_status && run->command)
        return arena_printf(arena, "the program ended with status %d", run->exit_status);
    if (run->is_cut)
        return "the timeline is cut short";
    return run_broke_off(run) ? "the run was interrupted"
                              : "a run failed or was interrupted, and is left out";
}

static int find_casualties(struct arena *arena, const struct cw_result *result,
                           const char **failure)
{
    struct arena scratch = {0};
    struct job job;
    int outcome = job_gather_ranks(&scratch, result->runs, result->run_count, &job);
    if (outcome >= 0 && (job.missing || job.failed)) {
        *failure = job.failed ? arena_printf(arena, "these ranks failed: %s", job.failed)
                              : arena_printf(arena, "these ranks are missing: %s", job.missing);
        outcome = *failure ? 0 : error_no_memory();
    }
    arena_release(&scratch);
    return outcome;
}

int result_failure(struct arena *arena, const struct cw_result *result, const char **failure)
{
    *failure = NULL;
    struct result_list repeats;
    TRY(result_split_repeats(arena, result, &repeats));
    for (size_t i = 0; !*failure && i < repeats.count; i++)
        if (result_is_job(&repeats.items[i]))
            TRY(find_casualties(arena, &repeats.items[i], failure));
    for (size_t i = 0; !*failure && i < result->run_count; i++) {
        const struct run *run = result->runs[i];
        if ((run_broke_off(run) || lacks_later_run(run)) &&
            !(*failure = failure_of_run(arena, run)))
            return error_no_memory();
    }
    return 0;
}
