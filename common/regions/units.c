#include "regions/units.h"

#include <string.h>

#include "support/error.h"

/* Groups that are off stand still, so a switch inside a region needs no care here. */
static void read_unit(const struct session *session, size_t unit, uint64_t *words)
{
    const struct counter_set *set = &session->shared;
    struct set_part *part = &set->parts[set->part_count - session->layout.unit_count + unit];
    part_read(part, part->span, READER_OTHER, words + unit_word(&session->layout, unit));
    if (part_error(part))
        STORE(session->map.ledger->counter_error, part_error(part));
}

int units_prepare(const struct session *session, struct ledger_region *region)
{
    uint32_t known = __atomic_load_n(&region->units, __ATOMIC_ACQUIRE);
    if (known)
        return 0;
    struct ledger_units *record =
        ledger_allocate(session->map.ledger, units_record_size(&session->layout));
    if (!record)
        return -ENOSPC;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* A signal handler may call exit() in a marker, which then leaves the region once more. */
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&record->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    __atomic_compare_exchange_n(&region->units, &known, ledger_offset(session->map.ledger, record),
                                false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return 0;
}

static struct ledger_units *lock_record(const struct session *session,
                                        const struct ledger_entry *entry)
{
    struct ledger_region *region = ledger_at(session->map.ledger, entry->region);
    struct ledger_units *record = ledger_at(session->map.ledger, LOAD(region->units));
    if (pthread_mutex_lock(&record->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&record->lock);
    return record;
}

static bool stands_for(const struct ledger_entry *entry, const struct span *unit)
{
    return entry->unit_cpu == ALL_UNITS || unit_serves_cpu(unit, entry->unit_cpu);
}

void units_enter(const struct session *session, struct ledger_entry *entry, int cpu)
{
    entry->unit_cpu = cpu;
    struct ledger_units *record = lock_record(session, entry);
    struct ledger_unit *states = units_states(&session->layout, record);
    for (size_t i = 0; i < session->layout.unit_count; i++)
        if (stands_for(entry, &session->layout.units[i]) && !states[i].inside++)
            read_unit(session, i, record->words);
    pthread_mutex_unlock(&record->lock);
}

void units_leave(const struct session *session, struct ledger_entry *entry, bool finished,
                 uint64_t *scratch)
{
    const struct layout *layout = &session->layout;
    struct ledger_units *record = lock_record(session, entry);
    struct ledger_unit *states = units_states(layout, record);
    for (size_t i = 0; i < layout->unit_count; i++) {
        size_t word = unit_word(layout, i);
        if (!stands_for(entry, &layout->units[i]))
            continue;
        states[i].unsettled |= finished;
        if (--states[i].inside || !states[i].unsettled)
            continue;
        read_unit(session, i, scratch);
        add_difference(units_sums(layout, record) + word, record->words + word, scratch + word,
                       layout->units[i].word_count);
        states[i].visits++;
        states[i].unsettled = false;
    }
    record->contributors += finished && !entry->contributes;
    entry->contributes |= finished;
    pthread_mutex_unlock(&record->lock);
}

void units_reset(const struct session *session, struct ledger_entry *entry)
{
    const struct layout *layout = &session->layout;
    struct ledger_units *record = lock_record(session, entry);
    if (entry->contributes && !--record->contributors) {
        memset(units_sums(layout, record), 0, layout->unit_words * sizeof(uint64_t));
        for (size_t i = 0; i < layout->unit_count; i++)
            units_states(layout, record)[i].visits = 0;
    }
    entry->contributes = false;
    pthread_mutex_unlock(&record->lock);
}

void units_copy(const struct session *session, const struct ledger_entry *entry, void *copy)
{
    struct ledger_units *record = lock_record(session, entry);
    memcpy((char *)copy + sizeof *record, record + 1,
           units_record_size(&session->layout) - sizeof *record);
    pthread_mutex_unlock(&record->lock);
}
