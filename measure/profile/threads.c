#include "profile/threads.h"

#include <stdlib.h>

#include "cli/message.h"

struct lane {
    bool is_taken;
    size_t shared_row; /* 0 until it has one */
};

static size_t position_for(const struct sampled_threads *threads, pid_t id)
{
    size_t low = 0, high = threads->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (threads->alive[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct sampled_thread *threads_find(const struct sampled_threads *threads, pid_t id)
{
    size_t at = position_for(threads, id);
    return at < threads->count && threads->alive[at].id == id ? &threads->alive[at] : NULL;
}

static size_t take_row(struct sampled_threads *threads, pid_t id)
{
    size_t index = 0;
    while (index < threads->lane_count && threads->lanes[index].is_taken)
        index++;
    if (index == threads->lane_count)
        allocated(ARENA_APPEND(&threads->arena, threads->lanes, threads->lane_count));
    struct lane *lane = &threads->lanes[index];
    lane->is_taken = true;
    if (lane->shared_row)
        return lane->shared_row;
    if (threads->row_count >= MOST_OWN_ROWS)
        lane->shared_row = threads->row_count;
    or_die(ARENA_PUSH(&threads->arena, threads->rows, threads->row_count, {id, index, -1}));
    return threads->row_count - 1;
}

static struct sampled_process *find_process(const struct sampled_threads *threads, pid_t pid)
{
    for (size_t i = threads->count; i--;)
        if (threads->alive[i].process->space.pid == pid)
            return threads->alive[i].process;
    return NULL;
}

static struct sampled_process *get_process(struct sampled_threads *threads, pid_t pid, pid_t parent)
{
    struct sampled_process *process = find_process(threads, pid);
    if (process)
        return process;
    process = allocated(calloc(1, sizeof *process));
    process->space = (struct address_space){&threads->binaries, .pid = pid};
    const struct sampled_process *original = find_process(threads, parent);
    if (original)
        address_space_inherit(&process->space, &original->space);
    else
        address_space_read(&process->space);
    return process;
}

struct sampled_thread *threads_get(struct sampled_threads *threads, pid_t process, pid_t id,
                                   pid_t parent)
{
    struct sampled_thread *known = threads_find(threads, id);
    if (known)
        return known;
    struct sampled_thread thread = {id, get_process(threads, process, parent),
                                    .row = take_row(threads, id)};
    thread.process->thread_count++;
    threads->started++;
    size_t at = position_for(threads, id);
    threads->alive = allocated(reallocarray(threads->alive, threads->count + 1, sizeof thread));
    memmove(&threads->alive[at + 1], &threads->alive[at], (threads->count++ - at) * sizeof thread);
    threads->alive[at] = thread;
    return &threads->alive[at];
}

void threads_end(struct sampled_threads *threads, pid_t id)
{
    struct sampled_thread *thread = threads_find(threads, id);
    if (!thread)
        return;
    threads->lanes[threads->rows[thread->row].lane].is_taken = false;
    if (!--thread->process->thread_count) {
        address_space_clear(&thread->process->space);
        free(thread->process);
    }
    memmove(thread, thread + 1,
            (size_t)(threads->alive + --threads->count - thread) * sizeof *thread);
}

void threads_release(struct sampled_threads *threads)
{
    while (threads->count)
        threads_end(threads, threads->alive[threads->count - 1].id);
    free(threads->alive);
    binaries_release(&threads->binaries);
    arena_release(&threads->arena);
    *threads = (struct sampled_threads){0};
}
