#include "regions/process_sum.h"

#include <sched.h>
#include <string.h>

static void add_reading(struct session *session, struct counter_set *set, size_t group, int weight,
                        uint64_t *sum)
{
    uint64_t *reading = session->whole.scratch;
    size_t count = session->layout.groups[group].word_count;
    if (!weight || !set->part_count)
        return;
    memset(reading, 0, count * sizeof *reading);
    counter_set_read_group(set, group, READER_OTHER, reading);
    for (size_t i = 0; i < count; i++)
        sum[i] += (uint64_t)weight * reading[i];
}

void process_sum_carry(struct session *session, struct counter_set *set, int weight)
{
    for (size_t group = 0; group < session->layout.group_count; group++)
        add_reading(session, set, group, weight,
                    session->whole.carry + session->layout.groups[group].word);
}

/* The perf events that no thread's own set counts. */
static void sum_outside(struct session *session, size_t group, uint64_t *words)
{
    struct whole_process *whole = &session->whole;
    const struct span *span = &session->layout.groups[group];
    memcpy(words, whole->carry + span->word, span->word_count * sizeof *words);
    for (struct bystander *bystander = whole->bystanders; bystander; bystander = bystander->next)
        add_reading(session, &bystander->set, group, 1, words);
    add_reading(session, &whole->heirs, group, 1, words);
}

void process_sum_read(struct session *session, size_t group, uint64_t *words)
{
    const struct span *span = &session->layout.groups[group];
    sum_outside(session, group, words);
    for (size_t i = 0; i < span->word_count; i++)
        words[i] += session->whole.ended[span->word + i];
    for (struct marker_thread *thread = session->threads; thread; thread = thread->next)
        add_reading(session, &thread->set, group, !thread->is_heir, words);
    counter_set_read_group(&session->whole.accounts, group, READER_OWNER, words);
}

/* Leaves the reading in the scratch words. */
static void publish_group(struct marker_thread *thread, size_t group, enum reader reader)
{
    const struct session *session = thread->session;
    uint64_t *reading = session->whole.scratch;
    uint64_t *whole_run = thread_whole_run(&session->layout, thread->record, group);
    size_t count = session->layout.groups[group].word_count;
    for (size_t i = 0; i < count; i++)
        reading[i] = LOAD(whole_run[1 + i]);
    counter_set_read_group(&thread->set, group, reader, reading);
    for (size_t i = 0; i < count; i++)
        STORE(whole_run[1 + i], reading[i]);
    STORE(*whole_run,
          session_group_ticks(session, group, clock_ticks()) - thread->marks[group].joined_ticks);
    if (counter_set_error(&thread->set))
        STORE(thread->ledger->counter_error, counter_set_error(&thread->set));
}

void thread_publish(struct marker_thread *thread)
{
    if (!thread->record || !thread->set.layout)
        return;
    for (size_t group = 0; group < thread->session->layout.group_count; group++)
        publish_group(thread, group, READER_OWNER);
    STORE(thread->record->cpu, sched_getcpu());
}

/* What no thread's record holds goes into one more, which stands for all the other threads. */
static void publish_remainder(struct session *session, size_t group, const uint64_t *sum)
{
    struct whole_process *whole = &session->whole;
    size_t count = session->layout.groups[group].word_count;
    /* Two sets on one thread are not read at one instant, which can leave a little below 0. */
    const uint64_t below_zero = -(uint64_t)UINT32_MAX;
    bool has_any = false;
    for (size_t i = 0; i < count; i++)
        has_any |= sum[i] && sum[i] <= below_zero;
    if (!whole->remainder && has_any && (whole->remainder = session_new_record(session)))
        STORE(whole->remainder->is_remainder, true);
    if (!whole->remainder)
        return;
    uint64_t *whole_run = thread_whole_run(&session->layout, whole->remainder, group);
    for (size_t i = 0; i < count; i++)
        STORE(whole_run[1 + i], sum[i] > below_zero ? 0 : sum[i]);
    STORE(*whole_run,
          session_group_ticks(session, group, clock_ticks()) - whole->joined_ticks[group]);
}

static void add_perf_words(const struct span *span, int weight, const uint64_t *reading,
                           uint64_t *sum)
{
    for (const struct laid_batch *laid = span->first; laid < span->end; laid++) {
        size_t first = laid->word - span->word;
        for (size_t i = 0; KINDS_PERF >> laid->batch->kind & 1 && i < laid->word_count; i++)
            sum[first + i] += (uint64_t)weight * reading[first + i];
    }
}

static bool has_accounts(const struct span *span)
{
    for (const struct laid_batch *laid = span->first; laid < span->end; laid++)
        if (laid->batch->kind == BATCH_ACCOUNTING && laid->word_count)
            return true;
    return false;
}

/*
 * Reads each set once, both for the ledger and for the perf events of the process's reading. The
 * caller's own set is read as another thread would, as process_sum_read() does.
 */
static void publish_threads(struct session *session, size_t group, uint64_t *total)
{
    struct whole_process *whole = &session->whole;
    const struct span *span = &session->layout.groups[group];
    sum_outside(session, group, whole->remaining);
    memcpy(total, whole->ended + span->word, span->word_count * sizeof *total);
    for (struct marker_thread *thread = session->threads; thread; thread = thread->next) {
        if (!thread->record) {
            add_reading(session, &thread->set, group, !thread->is_heir, whole->remaining);
        } else if (thread->set.layout) {
            if (pthread_equal(thread->handle, pthread_self())) {
                STORE(thread->record->cpu, sched_getcpu());
                /* Only the thread itself can read its accounts. */
                if (has_accounts(span))
                    publish_group(thread, group, READER_OWNER);
            }
            publish_group(thread, group, READER_OTHER);
            add_perf_words(span, 1, whole->scratch, total);
            add_perf_words(span, -thread->is_heir, whole->scratch, whole->remaining);
        }
    }
    for (size_t i = 0; i < span->word_count; i++)
        total[i] += whole->remaining[i];
    publish_remainder(session, group, whole->remaining);
}

void process_sum_publish_and_read(struct session *session, size_t group, uint64_t *words)
{
    publish_threads(session, group, words);
    counter_set_read_group(&session->whole.accounts, group, READER_OWNER, words);
    for (size_t other = 0; other < session->layout.group_count; other++)
        if (other != group)
            publish_threads(session, other, session->whole.unwanted);
}

void process_sum_publish(struct session *session)
{
    for (size_t group = 0; session->joined && group < session->layout.group_count; group++)
        publish_threads(session, group, session->whole.unwanted);
}
