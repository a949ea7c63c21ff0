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

/* The files to read. What they hold lives in the arena. */
struct stored_files {
    struct arena arena;
    struct stored_file *items;
    size_t count;
};

static void add_file(struct stored_files *files, const char *path)
{
    or_die(ARENA_PUSH(&files->arena, files->items, files->count,
                      (struct stored_file){.path = allocated(arena_strdup(&files->arena, path))}));
}

static void take_file(struct stored *stored, const struct stored_file *file)
{
    if (file->error) {
        say_error("%s", file->error);
        stored->is_incomplete = true;
        return;
    }
    const struct cw_result read = {.runs = file->runs, .run_count = file->run_count};
    bool is_of_job = read.runs[0]->rank >= 0 && read.runs[0]->rank_count != 1 &&
                     result_repeat_count(&read) == 1 && !result_step_count(&read) &&
                     !result_variant_count(&read);
    struct cw_result *result = is_of_job ? stored->job : NULL;
    if (!result)
        keep(stored, result = allocated(result_new()));
    stored->job = is_of_job ? result : stored->job;
    for (size_t i = 0; i < read.run_count; i++)
        or_die(ARENA_PUSH(&result->arena, result->runs, result->run_count, read.runs[i]));
}

/* Only the views of a job know of packed runs. */
static void unpack_runs(struct cw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        or_die(run_in_full(&result->arena, result->runs[i], (const struct run **)&result->runs[i]));
}

static void add_folder(struct stored_files *files, const char *folder)
{
    const char **names;
    size_t count, found = 0;
    struct arena scratch = {0};
    or_die(file_list(&scratch, folder, &names, &count));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < count; i++) {
        if (output_format_of(names[i]) != FORMAT_JSON)
            continue;
        found++;
        add_file(files, format_text(&scratch, "%s%s%s", folder, slash, names[i]));
    }
    arena_release(&scratch);
    if (!found)
        die("%s holds no .json file; `measure -o %s%s PROGRAM` stores results there", folder,
            folder, slash);
}

static void check_job(struct stored *stored)
{
    stored->job->is_job = true;
    struct arena scratch = {0};
    struct job job;
    or_die(job_gather_ranks(&scratch, stored->job->runs, stored->job->run_count, &job));
    /* So that no view depends on the order of the files. */
    memcpy(stored->job->runs, job.runs, job.run_count * sizeof *job.runs);
    if (stored->is_excerpt)
        job.missing = job.failed = NULL;
    if (job.missing)
        say_error("of %u ranks, these left no whole result: %s", job.rank_count, job.missing);
    if (job.failed)
        say_error("of %u ranks, these failed: %s", job.rank_count, job.failed);
    stored->is_incomplete |= job.missing || job.failed;
    arena_release(&scratch);
}

static bool holds_whole_job(const struct stored_file *file)
{
    return !file->error && file->runs[0]->rank_count > 1 &&
           file->run_count >= file->runs[0]->rank_count;
}

void stored_load(struct stored *stored, char *const *paths, size_t path_count)
{
    struct stored_files files = {0};
    bool has_folder = false;
    for (size_t i = 0; i < path_count; i++) {
        struct stat status;
        bool is_folder = stat(paths[i], &status) == 0 && S_ISDIR(status.st_mode);
        (is_folder ? add_folder : add_file)(&files, paths[i]);
        has_folder |= is_folder;
    }
    or_die(stored_files_read(&files.arena, files.items, files.count, !stored->keeps_whole));
    for (size_t i = 0; i < files.count; i++) {
        take_file(stored, &files.items[i]);
        if (stored->job && stored->has_repeats && holds_whole_job(&files.items[0])) {
            check_job(stored);
            stored->job = NULL;
        }
    }
    if (!stored->count)
        exit(voice.failure_status);
    arena_adopt(&stored->results[0]->arena, &files.arena);
    /* One rank's file, named on its own, is a look at that rank and not at the job. */
    if (stored->job && (has_folder || result_is_job(stored->job)))
        check_job(stored);
    for (size_t i = 0; i < stored->count; i++)
        if (!stored->results[i]->is_job)
            unpack_runs(stored->results[i]);
}

void stored_release(struct stored *stored)
{
    for (size_t i = 0; i < stored->count; i++)
        result_free(stored->results[i]);
    arena_release(&stored->arena);
}
