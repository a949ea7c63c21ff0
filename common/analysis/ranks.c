#include "analysis/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/name_index.h"
#include "support/error.h"

bool result_is_job(const struct cw_result *result)
{
    bool is_job = result->is_job;
    for (size_t i = 1; i < result->run_count; i++) {
        const struct run *first = result->runs[0], *run = result->runs[i];
        if (run->repeat != first->repeat || run->step != first->step ||
            run->variant != first->variant)
            return false;
        is_job |= run->rank != first->rank;
    }
    return is_job;
}

static int by_rank(const void *a, const void *b)
{
    const struct run *x = *(const struct run *const *)a, *y = *(const struct run *const *)b;
    return (x->rank > y->rank) - (x->rank < y->rank);
}

static int check_one_job(const struct run *before, const struct run *run)
{
    static const char way_out[] = "keep each job's results in a folder of their own";
    if (before->rank == run->rank && run->rank >= 0)
        return error_set(EINVAL, "rank %d has two results, started at %s and %s; %s", run->rank,
                         before->started, run->started, way_out);
    if (before->rank < 0)
        return error_set(EINVAL, "the results are not all from ranks of one job; %s", way_out);
    if (before->launch && run->launch && strcmp(before->launch, run->launch) != 0)
        return error_set(EINVAL, "rank %d is from the job %s, but rank %d from %s; %s",
                         before->rank, before->launch, run->rank, run->launch, way_out);
    if (before->rank_count != run->rank_count)
        return error_set(EINVAL, "rank %d is one of %u, but rank %d one of %u; %s", before->rank,
                         before->rank_count, run->rank, run->rank_count, way_out);
    return 0;
}

struct job_gatherer {
    struct arena *arena;
    struct job *job;
    struct name_index hosts, groups, topics;
};

struct topic topic_of_section(const struct run *run, const struct section *section,
                              size_t group_number)
{
    return (struct topic){.group = run->groups[section->group].name,
                          .region = section->region,
                          .parent = section->exceeds_parent ? NULL : section->parent,
                          .group_number = group_number,
                          .is_interval = section->is_interval,
                          .end_time = section->end_time,
                          .seconds = section->seconds,
                          .time_error = section->time_error,
                          .sampled = section->sampled};
}

static int add_part(struct job_gatherer *gatherer, struct part part, size_t group, size_t interval)
{
    struct job *job = gatherer->job;
    const struct section *section = part.section;
    int number =
        name_index_number(&gatherer->topics, "%zu %zu %s%s", group, interval,
                          section->region ? "region " : "", section->region ? section->region : "");
    TRY(number);
    if ((size_t)number == job->topic_count) {
        struct topic *topic = ARENA_APPEND(gatherer->arena, job->topics, job->topic_count);
        if (!topic)
            return error_no_memory();
        *topic = topic_of_section(part.run, section, group);
    }
    struct topic *topic = &job->topics[number];
    topic->end_time = fmax(topic->end_time, section->end_time);
    topic->time_error = fmax(topic->time_error, section->time_error);
    topic->seconds = fmax(topic->seconds, section->seconds);
    struct part *slot = ARENA_APPEND(gatherer->arena, topic->parts, topic->part_count);
    if (!slot)
        return error_no_memory();
    *slot = part;
    return 0;
}

static int number_group(struct job_gatherer *gatherer, const struct run *run, size_t group)
{
    size_t namesakes = 0;
    for (size_t i = 0; i < group; i++)
        namesakes += strcmp(run->groups[i].name, run->groups[group].name) == 0;
    return name_index_number(&gatherer->groups, "%zu %s", namesakes, run->groups[group].name);
}

static int add_run(struct job_gatherer *gatherer, const struct run *run)
{
    struct job *job = gatherer->job;
    int host = name_index_number(&gatherer->hosts, "%s", run->host);
    TRY(host);
    if ((size_t)host == job->host_count)
        job->hosts[job->host_count++] = run->host;
    struct {
        size_t number, intervals;
    } *groups = arena_alloc(gatherer->arena, run->group_count, sizeof *groups);
    if (!groups)
        return error_no_memory();
    for (size_t i = 0; i < run->group_count; i++) {
        int number = number_group(gatherer, run, i);
        TRY(number);
        groups[i].number = (size_t)number;
        job->group_count += groups[i].number == job->group_count;
    }
    for (size_t i = 0; i < run->section_count; i++) {
        const struct section *section = &run->sections[i];
        size_t interval = section->is_interval ? ++groups[section->group].intervals : 0;
        TRY(add_part(gatherer, (struct part){run, section, (size_t)host},
                     groups[section->group].number, interval));
    }
    return 0;
}

static int list_casualties(struct arena *arena, struct job *job)
{
    struct cpu_list missing = {0}, failed = {0};
    size_t next = 0;
    for (unsigned rank = 0; rank < job->rank_count; rank++) {
        const struct run *run =
            next < job->run_count && job->runs[next]->rank == (int)rank ? job->runs[next++] : NULL;
        struct cpu_list *list = !run || run->is_cut ? &missing : run->exit_status ? &failed : NULL;
        unsigned *slot = list ? ARENA_APPEND(arena, list->cpus, list->count) : NULL;
        if (list && !slot)
            return error_no_memory();
        if (slot)
            *slot = rank;
    }
    if ((missing.count && !(job->missing = cpu_list_text(arena, &missing))) ||
        (failed.count && !(job->failed = cpu_list_text(arena, &failed))))
        return error_no_memory();
    return 0;
}

int job_gather(struct arena *arena, struct run *const *runs, size_t count, struct job *job)
{
    *job = (struct job){.runs = arena_copy(arena, runs, count, sizeof *runs),
                        .run_count = count,
                        .hosts = ARENA_NEW(arena, const char *, count)};
    if (!job->runs || !job->hosts)
        return error_no_memory();
    qsort(job->runs, count, sizeof *job->runs, by_rank);
    for (size_t i = 1; i < count; i++)
        TRY(check_one_job(job->runs[i - 1], job->runs[i]));
    const struct run *last = job->runs[count - 1];
    job->rank_count =
        (int)last->rank_count > last->rank ? last->rank_count : (unsigned)last->rank + 1;

    struct job_gatherer gatherer = {.arena = arena, .job = job};
    int result = 0;
    for (size_t i = 0; result >= 0 && i < count; i++)
        result = add_run(&gatherer, job->runs[i]);
    name_index_release(&gatherer.hosts);
    name_index_release(&gatherer.groups);
    name_index_release(&gatherer.topics);
    return result < 0 ? result : list_casualties(arena, job);
}
