#include "experiments/folders.h"

#include <stdlib.h>

#include "analysis/repeats.h"
#include "cli/message.h"
#include "cli/options.h"
#include "support/file.h"
#include "support/output.h"
#include "support/text.h"

static bool holds_results(const char *folder)
{
    struct arena scratch = {0};
    const char **names;
    size_t count;
    bool is_found = false;
    if (file_list(&scratch, folder, &names, &count) >= 0)
        for (size_t i = 0; !is_found && i < count; i++)
            is_found = output_format_of(names[i]) == FORMAT_JSON;
    arena_release(&scratch);
    return is_found;
}

static struct texts job_folders_in(const char *path)
{
    struct texts folders = {0};
    const char **names;
    size_t count;
    if (holds_results(path) || file_list(&lasting, path, &names, &count) < 0)
        return folders;
    for (size_t i = 0; i < count; i++) {
        const char *entry = PHRASE("%s%s%s", path, text_ends_with(path, "/") ? "" : "/", names[i]);
        if (holds_results(entry))
            texts_add(&folders, entry);
    }
    return folders;
}

bool folder_holds_jobs(const char *path)
{
    return job_folders_in(path).count;
}

static const char *command_of(const struct cw_result *result)
{
    const char *const *command = result->runs[0]->command;
    return command ? allocated(text_shell_line(&lasting, command)) : "no program";
}

static void check_is_repeat(const char *path, const struct cw_result *first,
                            const struct cw_result *result)
{
    static const char way_out[] = "name one of them, or keep each kind in a folder of its own";
    if (result_step_count(result) || result_variant_count(result))
        die("%s holds a sweep or a comparison among other results; %s", path, way_out);
    if (strcmp(command_of(first), command_of(result)) != 0)
        die("%s holds results of `%s` and of `%s`, which are no repeats; %s", path,
            command_of(first), command_of(result), way_out);
    if (first->runs[0]->rank_count != result->runs[0]->rank_count)
        die("%s holds jobs of %u and of %u ranks, which are no repeats; %s", path,
            first->runs[0]->rank_count, result->runs[0]->rank_count, way_out);
}

struct found_result {
    const struct cw_result *result;
    size_t place;
};

static int earlier_first(const void *a, const void *b)
{
    const struct found_result *x = a, *y = b;
    const char *first = x->result->runs[0]->started, *second = y->result->runs[0]->started;
    int order = strcmp(first ? first : "", second ? second : "");
    return order ? order : ORDER_OF(x->place, y->place);
}

void joined_load(struct joined *joined, char *path)
{
    struct texts folders = job_folders_in(path);
    if (!folders.count)
        texts_add(&folders, path);
    *joined =
        (struct joined){.loads = NEW(struct stored, folders.count), .load_count = folders.count};
    struct found_result *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < folders.count; i++) {
        struct stored *stored = &joined->loads[i];
        stored->has_repeats = true;
        stored_load(stored, (char *const *)&folders.items[i], 1);
        joined->is_incomplete |= stored->is_incomplete;
        for (size_t j = 0, place = count; j < stored->count; j++)
            *APPEND(found, count) = (struct found_result){stored->results[j], place + j};
    }
    if (!found)
        die("%s holds no result", path);
    qsort(found, count, sizeof *found, earlier_first);
    struct cw_result *all = &joined->result;
    unsigned earlier = 0;
    for (size_t i = 0; i < count; i++) {
        const struct cw_result *result = found[i].result;
        if (count > 1)
            check_is_repeat(path, found[0].result, result);
        unsigned repeats = result_repeat_count(result);
        for (size_t j = 0; j < result->run_count; j++) {
            result->runs[j]->repeat += earlier;
            *APPEND(all->runs, all->run_count) = result->runs[j];
        }
        all->is_job |= result->is_job;
        earlier += repeats;
    }
}

void joined_release(struct joined *joined)
{
    for (size_t i = 0; i < joined->load_count; i++)
        stored_release(&joined->loads[i]);
}
