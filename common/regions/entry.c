#include "regions/entry.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include <corewise/marker.h>

#include "regions/sampling.h"
#include "regions/trail.h"
#include "regions/units.h"
#include "support/error.h"

enum { FIRST_SLOT_COUNT = 16 };

/* FNV-1a, with the high bits folded into those that choose a slot. */
static uint32_t hash_of(const char *name)
{
    uint32_t hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return hash ^ hash >> 16;
}

struct ledger_entry *entry_find(const struct marker_thread *thread, const char *name)
{
    uint32_t hash = hash_of(name);
    for (uint32_t i = hash;; i++) {
        struct entry_slot slot = thread->table.slots[i & thread->table.mask];
        if (!slot.entry)
            return NULL;
        if (slot.hash != hash)
            continue;
        struct ledger_entry *entry = ledger_at(thread->ledger, slot.entry);
        entry_prefetch(thread, entry);
        if (entry_is_named(thread, entry, name))
            return entry;
    }
}

static void table_put(struct entry_table *table, struct entry_slot slot)
{
    uint32_t i = slot.hash;
    while (table->slots[i & table->mask].entry)
        i++;
    table->slots[i & table->mask] = slot;
    table->count++;
}

static int table_make_room(struct entry_table *table)
{
    size_t old_count = table->slots ? table->mask + 1 : 0;
    if (2 * ((size_t)table->count + 1) <= old_count)
        return 0;
    size_t count = old_count ? 2 * old_count : FIRST_SLOT_COUNT;
    struct entry_table larger = {malloc(count * sizeof *larger.slots), (uint32_t)count - 1, 0};
    if (!larger.slots)
        return error_no_memory();
    explicit_bzero(larger.slots, count * sizeof *larger.slots);
    for (size_t i = 0; i < old_count; i++)
        if (table->slots[i].entry)
            table_put(&larger, table->slots[i]);
    free(table->slots);
    *table = larger;
    return 0;
}

/* Ends with the first object, the program itself: a library may be unloaded. */
static int is_constant_of_program(struct dl_phdr_info *program, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
            (uintptr_t)address - program->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    }
    return -1;
}

static struct ledger_entry *entry_new(struct marker_thread *thread, const char *name)
{
    const struct session *session = thread->session;
    bool has_units = session->layout.has_shared_counters;
    size_t name_size = strlen(name) + 1;
    struct ledger_region *region = ledger_region(thread->ledger, name, hash_of(name));
    if (!region || (has_units && units_prepare(session, region) < 0))
        return NULL;
    struct ledger_entry *entry = ledger_allocate(thread->ledger, thread->entry_size + name_size);
    if (!entry)
        return NULL;
    entry->region = ledger_offset(thread->ledger, region);
    entry->cpu = -1;
    entry->traits = TRAIT_NEW | TRAIT_WATCHED | (has_units ? TRAIT_UNITS : 0);
    entry->literal = memcpy((char *)entry + thread->entry_size, name, name_size);
    if (*name && dl_iterate_phdr(is_constant_of_program, (void *)name) > 0)
        entry->literal = name;
    return sampling_set_period(thread, entry, LOAD(region->period)) < 0 ? NULL : entry;
}

int entries_set_up(struct marker_thread *thread)
{
    TRY(table_make_room(&thread->table));
    /* It has the one name that no program can use, and is on no list that the report follows. */
    thread->latest = thread->trial = entry_new(thread, "");
    return thread->trial ? 0 : -ENOSPC;
}

static int add(struct marker_thread *thread, const char *name, enum origin origin,
               struct ledger_entry **entry)
{
    if (!name || !*name || strnlen(name, CW_REGION_NAME_MAX + 1) > CW_REGION_NAME_MAX) {
        ledger_note_trouble(thread->ledger, TROUBLE_BAD_NAME);
        return error_set(EINVAL, "a region's name must have 1 to %d bytes", CW_REGION_NAME_MAX);
    }
    TRY(table_make_room(&thread->table));
    if (!(*entry = entry_new(thread, name)))
        return -ENOSPC;
    STORE(entry_region(thread, *entry)->origin, origin);
    if (!thread->trail && origin == ORIGIN_PROGRAM)
        thread->trail = trail_new(thread->ledger);
    (*entry)->traits |= thread->trail && origin == ORIGIN_PROGRAM ? TRAIT_TRAILED : 0;
    table_put(&thread->table,
              (struct entry_slot){hash_of(name), ledger_offset(thread->ledger, *entry)});
    ledger_link(thread->ledger, &thread->record->entries, &(*entry)->next);
    return 0;
}

int entry_get_of(struct marker_thread *thread, const char *name, enum origin origin,
                 struct ledger_entry **entry)
{
    if (name && (*entry = entry_find(thread, name)))
        return 0;
    thread_step_aside(thread);
    int status = add(thread, name, origin, entry);
    thread_step_back(thread);
    return status;
}

int entry_misused(const struct marker_thread *thread, const struct ledger_entry *entry,
                  enum misuse misuse)
{
    static const struct {
        int code;
        const char *words;
    } errors[MISUSE_COUNT] = {
        [MISUSE_STOP] = {ENOENT, "is not open in this thread; start it first"},
        [MISUSE_RESET] = {EBUSY, "is open; stop it before the reset"},
        [MISUSE_KIND] = {EINVAL, "cannot be for one thread and for the process; use two names"},
        [MISUSE_CONCURRENT] = {EBUSY, "is open for the whole process; let one thread start it"},
    };
    struct ledger_region *region = entry_region(thread, entry);
    __atomic_fetch_add(&region->misuses[misuse], 1, __ATOMIC_RELAXED);
    return error_set(errors[misuse].code, "region '%.200s' %s", region->name, errors[misuse].words);
}

static bool is_any_open(const struct marker_thread *thread, uint32_t trait, uint32_t value)
{
    for (const struct ledger_entry *entry = thread->open; entry; entry = entry->outer)
        if ((entry->traits & trait) == value)
            return true;
    return false;
}

bool entry_is_open_with(const struct marker_thread *thread, uint32_t trait)
{
    return is_any_open(thread, trait, trait);
}

bool entry_is_open_without(const struct marker_thread *thread, uint32_t trait)
{
    return is_any_open(thread, trait, 0);
}

void entry_unlink(struct marker_thread *thread, const struct ledger_entry *entry)
{
    struct ledger_entry **link = &thread->open;
    while (*link != entry)
        link = &(*link)->outer;
    *link = entry->outer;
}

void entry_book_declared(const struct marker_thread *thread, struct ledger_entry *entry)
{
    struct region_sums *sums = entry_active_sums(thread, entry);
    ADD(sums->flops, entry->flops);
    ADD(sums->bytes, entry->bytes);
    entry->flops = entry->bytes = 0;
}

void entry_book_group(const struct marker_thread *thread, struct ledger_entry *entry, size_t group,
                      bool is_split, uint64_t ticks, const uint64_t *before, const uint64_t *after)
{
    const struct layout *layout = &thread->session->layout;
    struct region_sums *sums = entry_sums(layout, entry, group);
    bool is_read = !(entry->traits & TRAIT_UNREAD);
    if (!(entry->groups_touched >> group & 1)) {
        ADD(sums->calls, 1);
        ADD(sums->unread_calls, !is_read);
        ADD(sums->split_calls, is_split);
    }
    entry->groups_touched |= (uint64_t)1 << group;
    ADD(sums->ticks, ticks);
    ADD(sums->unread_ticks, is_read ? 0 : ticks);
    if (entry->traits & TRAIT_WATCHED)
        ADD(sums->watched_ticks, ticks);
    if (is_read)
        add_difference(sums->words, before, after, layout->groups[group].word_count);
    if (entry->traits & TRAIT_CHOSEN)
        sampling_add(thread, entry, group, before, after);
}

void thread_read_slowly(struct marker_thread *thread, uint64_t *words)
{
    counter_set_read_group(&thread->set, thread->group, READER_OWNER, words);
    int error = counter_set_error(&thread->set);
    if (error) {
        thread->quick.descriptor = NULL;
        STORE(thread->ledger->counter_error, error);
    }
}

bool thread_read_pages(struct marker_thread *thread, uint64_t now, uint64_t *words)
{
    struct user_memo *memo = &thread->memo;
    const struct quick_read *quick = &thread->quick;
    words[READING_SPOILT] = 0;
    return (memo->count &&
            user_memo_read(THIS_HARDWARE, memo, quick->pages, memo->count, now, words)) ||
           user_memo_renew(THIS_HARDWARE, memo, quick->pages, quick->page_count, words);
}

void thread_step_aside(struct marker_thread *thread)
{
    if (thread->open)
        thread_read(thread, thread->aside);
}

void thread_step_back(struct marker_thread *thread)
{
    if (!thread->open)
        return;
    thread_read(thread, thread->reading);
    add_difference(thread->aside_sums, thread->aside, thread->reading, thread->word_count);
    for (struct ledger_entry *entry = thread->open; entry; entry = entry->outer)
        add_difference(entry->start, thread->aside, thread->reading, thread->word_count);
}
