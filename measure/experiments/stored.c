#include "experiments/stored.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/ranks.h"
#include "analysis/repeats.h"
#include "cli/message.h"
#include "report/words.h"
#include "results/store.h"
#include "support/file.h"
#include "support/output.h"

static void keep(struct stored *stored, struct cw_result *result)
{
    *(struct cw_result **)allocated(ARENA_APPEND(&stored->arena, stored->results, stored->count)) =
        result;
}

static void load_file(struct stored *stored, const char *path)
{
    struct cw_result *result = allocated(result_new());
    if (result_read_file(result, path) < 0) {
        say_error("%s", cw_last_error());
        stored->is_incomplete = true;
        result_free(result);
    } else if (result->runs[0]->rank < 0 || result->runs[0]->rank_count == 1 ||
               result_repeat_count(result) > 1 || result_step_count(result) ||
               result_variant_count(result)) {
        keep(stored, result);
    } else if (!stored->job) {
        keep(stored, stored->job = result);
    } else {
        or_die(result_take_runs(stored->job, result));
        result_free(result);
    }
}

static void load_folder(struct stored *stored, const char *folder)
{
    const char **names;
    size_t count, found = 0;
    or_die(file_list(&stored->arena, folder, &names, &count));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < count; i++) {
        if (output_format_of(names[i]) != FORMAT_JSON)
            continue;
        found++;
        load_file(stored, format_text(&stored->arena, "%s%s%s", folder, slash, names[i]));
    }
    if (!found)
        die("%s holds no .json file; `measure -o %s%s PROGRAM` stores results there", folder,
            folder, slash);
}

static void check_job(struct stored *stored)
{
    stored->job->is_job = true;
    struct arena scratch = {0};
    struct job job;
    or_die(job_gather(&scratch, stored->job->runs, stored->job->run_count, &job));
    if (job.missing)
        say_error("of %u ranks, these left no whole result: %s", job.rank_count, job.missing);
    if (job.failed)
        say_error("of %u ranks, these failed: %s", job.rank_count, job.failed);
    stored->is_incomplete |= job.missing || job.failed;
    arena_release(&scratch);
}

void stored_load(struct stored *stored, char *const *paths, size_t path_count)
{
    bool has_folder = false;
    for (size_t i = 0; i < path_count; i++) {
        struct stat status;
        bool is_folder = stat(paths[i], &status) == 0 && S_ISDIR(status.st_mode);
        (is_folder ? load_folder : load_file)(stored, paths[i]);
        has_folder |= is_folder;
    }
    if (!stored->count)
        exit(voice.failure_status);
    /* One rank's file, named on its own, is a look at that rank and not at the job. */
    if (stored->job && (has_folder || result_is_job(stored->job)))
        check_job(stored);
}

void stored_release(struct stored *stored)
{
    for (size_t i = 0; i < stored->count; i++)
        result_free(stored->results[i]);
    arena_release(&stored->arena);
}
