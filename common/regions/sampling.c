#include "regions/sampling.h"

#include <errno.h>
#include <string.h>

int sampling_set_period(struct marker_thread *thread, struct ledger_entry *entry, uint32_t period)
{
    if (period > 1 && !entry->samples) {
        void *samples = ledger_allocate(thread->ledger, samples_size(&thread->session->layout));
        if (!samples)
            return -ENOSPC;
        STORE(entry->samples, ledger_offset(thread->ledger, samples));
    }
    entry->period = period;
    entry->countdown = 0;
    entry->traits = period > 1 ? entry->traits | TRAIT_SAMPLED : entry->traits & ~TRAIT_SAMPLED;
    return 0;
}

/* A linear congruential generator; only its high bits are good. */
static uint32_t random_below(struct marker_thread *thread, uint32_t limit)
{
    uint64_t state = thread->random_state ? thread->random_state : clock_ticks();
    thread->random_state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((thread->random_state >> 32) * limit >> 32);
}

void sampling_choose(struct marker_thread *thread, struct ledger_entry *entry)
{
    if (!((const struct region_sums *)((const char *)entry + thread->sums_offset))->calls)
        return;
    if (!entry->countdown) {
        entry->countdown = entry->period;
        entry->chosen = random_below(thread, entry->period);
    }
    entry->traits |= --entry->countdown == entry->chosen ? TRAIT_CHOSEN : TRAIT_UNREAD;
}

/* A report may copy the sample meanwhile, and can bear to be one call behind. */
__attribute__((no_sanitize("thread"))) void sampling_add(const struct marker_thread *thread,
                                                         const struct ledger_entry *entry,
                                                         size_t group, const uint64_t *before,
                                                         const uint64_t *after)
{
    const struct layout *layout = &thread->session->layout;
    struct call_sample *sample =
        sample_of_group(layout, ledger_at(thread->ledger, entry->samples), group);
    sample->calls++;
    sample->weight += entry->period;
    for (size_t i = 0; i < layout->groups[group].word_count; i++) {
        double amount = (double)growth(before[i], after[i]);
        sample->words[i].sum += entry->period * amount;
        sample->words[i].squares += entry->period * amount * amount;
    }
}

void sampling_reset(const struct marker_thread *thread, struct ledger_entry *entry)
{
    entry->countdown = 0;
    if (entry->samples)
        memset(ledger_at(thread->ledger, entry->samples), 0,
               samples_size(&thread->session->layout));
}
