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
    return ORDER_OF(x->rank, y->rank);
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

/* Topics are numbered and counted first, so that their sections take no spare room. */
struct job_gatherer {
    struct arena *arena;
    struct job *job;
    struct arena scratch;
    struct name_index hosts, groups, topics;
    size_t *intervals;       /* for each topic, which of its group's intervals it is, or 0 */
    size_t interval_count;   /* as many as there are topics */
    uint32_t *topic_numbers; /* for each section, run after run */
    size_t rank_section_count;
    uint32_t *run_hosts;
};

struct section rank_section_head(const struct rank_section *rank_section)
{
    size_t offset = rank_section->offset;
    return rank_section->section ? *rank_section->section
                                 : packed_next_head(rank_section->run->packed, &offset);
}

int rank_section_rows(struct arena *arena, const struct rank_section *rank_section,
                      struct section_room *room, const struct section **section)
{
    *section = rank_section->section ? rank_section->section : &room->section;
    return rank_section->section
               ? 0
               : packed_section(arena, rank_section->run, rank_section->offset, room);
}

/*
 * A topic's sections lie far apart, each with its rank, so in a large job every one would miss the
 * cache. Each stage fetches what the next one needs to find its address.
 */
void topic_prefetch(const struct topic *topic, const struct rank_section *rank_section)
{
    enum { NEAR = 4, MIDDLE = 2 * NEAR, FAR = 3 * NEAR, CACHE_LINE = 64 };
    if (topic->rank_sections + topic->rank_section_count - rank_section <= FAR)
        return;
    __builtin_prefetch(&rank_section[FAR].run->packed);
    __builtin_prefetch(&rank_section[FAR].run->nominal_hz);
    __builtin_prefetch(&rank_section[FAR].run->rank);
    __builtin_prefetch(&rank_section[FAR].run->machine.sockets);
    __builtin_prefetch(rank_section[MIDDLE].run->packed);
    if (!rank_section[NEAR].section) {
        const unsigned char *bytes =
            rank_section[NEAR].run->packed->bytes + rank_section[NEAR].offset;
        __builtin_prefetch(bytes);
        __builtin_prefetch((const void *)((uintptr_t)bytes + CACHE_LINE)); // NOLINT
    }
}

static size_t section_count_of(const struct run *run)
{
    return run->packed ? run->packed->section_count : run->section_count;
}

/* Gives the run's section of that index, and moves the offset on to the next. */
static struct rank_section next_rank_section(const struct run *run, size_t index, size_t *offset,
                                             struct section *head)
{
    struct rank_section rank_section = {run, run->packed ? NULL : &run->sections[index],
                                        .offset = (uint32_t)*offset};
    *head = run->packed ? packed_next_head(run->packed, offset) : *rank_section.section;
    return rank_section;
}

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

static bool is_topic(const struct job_gatherer *gatherer, size_t number, const char *region,
                     size_t group, size_t interval)
{
    if (number >= gatherer->job->topic_count)
        return false;
    const struct topic *topic = &gatherer->job->topics[number];
    return topic->group_number == group && gatherer->intervals[number] == interval &&
           (region && topic->region ? strcmp(region, topic->region) == 0 : region == topic->region);
}

/* Ranks mostly agree, so the topic after the last one is tried first. */
static int count_rank_section(struct job_gatherer *gatherer, const struct run *run,
                              const struct section *section, size_t group, size_t interval,
                              size_t *next)
{
    struct job *job = gatherer->job;
    int number = is_topic(gatherer, *next, section->region, group, interval)
                     ? (int)*next
                     : name_index_number(&gatherer->topics, "%zu %zu %s%s", group, interval,
                                         section->region ? "region " : "",
                                         section->region ? section->region : "");
    TRY(number);
    if ((size_t)number == job->topic_count) {
        TRY(ARENA_PUSH(&gatherer->scratch, gatherer->intervals, gatherer->interval_count,
                       interval));
        TRY(ARENA_PUSH(gatherer->arena, job->topics, job->topic_count,
                       topic_of_section(run, section, group)));
    }
    struct topic *topic = &job->topics[number];
    topic->end_time = fmax(topic->end_time, section->end_time);
    topic->time_error = fmax(topic->time_error, section->time_error);
    topic->seconds = fmax(topic->seconds, section->seconds);
    topic->rank_section_count++;
    gatherer->topic_numbers[gatherer->rank_section_count++] = (uint32_t)number;
    *next = (size_t)number + 1;
    return 0;
}

static int number_group(struct job_gatherer *gatherer, const struct run *run, size_t group)
{
    size_t namesakes = 0;
    for (size_t i = 0; i < group; i++)
        namesakes += strcmp(run->groups[i].name, run->groups[group].name) == 0;
    return name_index_number(&gatherer->groups, "%zu %s", namesakes, run->groups[group].name);
}

static int count_run(struct job_gatherer *gatherer, size_t index)
{
    struct job *job = gatherer->job;
    const struct run *run = job->runs[index];
    int host = name_index_number(&gatherer->hosts, "%s", run->host);
    TRY(host);
    if ((size_t)host == job->host_count)
        job->hosts[job->host_count++] = run->host;
    gatherer->run_hosts[index] = (uint32_t)host;
    struct {
        size_t number, intervals;
    } *groups = arena_alloc(&gatherer->scratch, run->group_count, sizeof *groups);
    if (!groups)
        return error_no_memory();
    for (size_t i = 0; i < run->group_count; i++) {
        int number = number_group(gatherer, run, i);
        TRY(number);
        groups[i].number = (size_t)number;
        job->group_count += groups[i].number == job->group_count;
    }
    for (size_t i = 0, offset = 0, next = 0; i < section_count_of(run); i++) {
        struct section head;
        if (offset > UINT32_MAX)
            return error_set(EFBIG, "rank %d has too many sections to merge", run->rank);
        next_rank_section(run, i, &offset, &head);
        size_t interval = head.is_interval ? ++groups[head.group].intervals : 0;
        TRY(count_rank_section(gatherer, run, &head, groups[head.group].number, interval, &next));
    }
    return 0;
}

static int add_rank_section(struct arena *arena, struct topic *topic,
                            struct rank_section rank_section)
{
    if (!topic->rank_sections) {
        struct section_room *room =
            rank_section.section ? NULL : ARENA_NEW(arena, struct section_room, 1);
        topic->rank_sections = ARENA_NEW(arena, struct rank_section, topic->rank_section_count);
        topic->rank_section_count = 0;
        if (!topic->rank_sections || (!rank_section.section && !room))
            return error_no_memory();
        if (room)
            TRY(rank_section_rows(
                arena, &(struct rank_section){rank_section.run, .offset = rank_section.offset},
                room, &rank_section.section));
    }
    topic->rank_sections[topic->rank_section_count++] = rank_section;
    return 0;
}

static int gather_topics(struct job_gatherer *gatherer)
{
    struct job *job = gatherer->job;
    size_t rank_section_count = 0;
    for (size_t i = 0; i < job->run_count; i++)
        rank_section_count += section_count_of(job->runs[i]);
    job->hosts = ARENA_NEW(gatherer->arena, const char *, job->run_count);
    gatherer->topic_numbers = ARENA_NEW(&gatherer->scratch, uint32_t, rank_section_count);
    gatherer->run_hosts = ARENA_NEW(&gatherer->scratch, uint32_t, job->run_count);
    if (!job->hosts || !gatherer->topic_numbers || !gatherer->run_hosts)
        return error_no_memory();
    for (size_t i = 0; i < job->run_count; i++)
        TRY(count_run(gatherer, i));
    const uint32_t *number = gatherer->topic_numbers;
    for (size_t run = 0; run < job->run_count; run++) {
        for (size_t i = 0, offset = 0; i < section_count_of(job->runs[run]); i++) {
            struct section head;
            struct rank_section rank_section = next_rank_section(job->runs[run], i, &offset, &head);
            rank_section.host = gatherer->run_hosts[run];
            TRY(add_rank_section(gatherer->arena, &job->topics[*number++], rank_section));
        }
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

int job_gather_ranks(struct arena *arena, struct run *const *runs, size_t count, struct job *job)
{
    *job = (struct job){.runs = arena_copy(arena, runs, count, sizeof *runs), .run_count = count};
    if (!job->runs)
        return error_no_memory();
    qsort(job->runs, count, sizeof *job->runs, by_rank);
    for (size_t i = 1; i < count; i++)
        TRY(check_one_job(job->runs[i - 1], job->runs[i]));
    const struct run *last = job->runs[count - 1];
    job->rank_count =
        (int)last->rank_count > last->rank ? last->rank_count : (unsigned)last->rank + 1;
    return list_casualties(arena, job);
}

int job_gather(struct arena *arena, struct run *const *runs, size_t count, struct job *job)
{
    TRY(job_gather_ranks(arena, runs, count, job));
    struct job_gatherer gatherer = {.arena = arena, .job = job};
    int result = gather_topics(&gatherer);
    arena_release(&gatherer.scratch);
    name_index_release(&gatherer.hosts);
    name_index_release(&gatherer.groups);
    name_index_release(&gatherer.topics);
    return result;
}
