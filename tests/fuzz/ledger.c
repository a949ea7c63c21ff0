/*
 * The memory that a crashed program left. The input is a list of stray writes to a sound ledger:
 * two bytes for the place, and four for the value. An odd byte at the end cuts the ledger short.
 */
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "regions/briefing.h"
#include "regions/report.h"

enum { THREADS = 3, WRITE_SIZE = 6, SOME_COUNT = 1000 };

static struct arena lasting;
static struct layout layout[1];
static char *sound;
static size_t sound_size, first_record;

static void *record(struct ledger *ledger, size_t size, size_t counts_from)
{
    uint64_t *words = ledger_allocate(ledger, size);
    PROMISE(words);
    for (size_t i = counts_from / sizeof *words; i < size / sizeof *words; i++)
        words[i] = SOME_COUNT;
    return words;
}

static void unspoil(const struct span *group, uint64_t *words)
{
    for (const struct laid_batch *laid = group->first; laid < group->end; laid++)
        if (laid->word_count)
            words[laid->word - group->word + READING_SPOILT] = 0;
}

static void add_thread(struct ledger *ledger, uint32_t age)
{
    static const char *const names[] = {"outer", "inner"};
    struct ledger_thread *thread = record(ledger, thread_record_size(layout), sizeof *thread);
    thread->age = age;
    ledger_link(ledger, &ledger->threads, &thread->next);
    for (uint32_t i = 0, parent = 0; i < LENGTH(names); i++) {
        struct ledger_region *region = ledger_region(ledger, names[i], i);
        PROMISE(region);
        if (!region->units)
            region->units = ledger_offset(
                ledger, record(ledger, units_record_size(layout), sizeof(struct ledger_units)));
        struct ledger_entry *entry =
            record(ledger, entry_sums_offset(layout, layout->group_count), sizeof *entry);
        for (size_t group = 0; group < layout->group_count; group++) {
            unspoil(&layout->groups[group], entry_sums(layout, entry, group)->words);
            unspoil(&layout->groups[group], thread_whole_run(layout, thread, group) + 1);
        }
        entry->first_tick = i + 1;
        entry->parent = parent;
        entry->region = parent = ledger_offset(ledger, region);
        ledger_link(ledger, &thread->entries, &entry->next);
    }
}

static void make_sound_ledger(void)
{
    static const char *const groups[] = {"dram_bytes,cycles", "page-faults"};
    const struct cw_machine *machine = sample_machine(SAMPLE_SERVER);
    struct catalog *catalog;
    struct plan *plan;
    struct plan_request request = {.groups = groups, .group_count = LENGTH(groups)};
    PROMISE(catalog_load(machine, &catalog) >= 0 && plan_make(catalog, &request, &plan) >= 0);
    struct cw_result *result = result_new();
    struct run *run = result ? result_add_run(result) : NULL;
    PROMISE(run && run_describe(result, run, machine, "sample", NULL) >= 0);
    for (size_t i = 0; i < plan->group_count; i++)
        PROMISE(run_add_group(result, run, &plan->groups[i]) >= 0 &&
                run_add_section(result, run, i, NULL));
    PROMISE(layout_make(&lasting, plan, layout) >= 0 && layout->unit_count);
    catalog_free(catalog);

    struct ledger_map map;
    int descriptor = briefing_write(plan, &run->cpus, run, &map);
    result_free(result);
    PROMISE(descriptor >= 0);
    first_record = map.ledger->used;
    for (uint32_t age = 0; age < THREADS; age++)
        add_thread(map.ledger, age);
    PROMISE(ledger_copy(&lasting, &map, (void **)&sound, &sound_size) >= 0);
    ledger_unmap(&map);
    close(descriptor);
}

/* The places leave out the hash table and the briefing, which no report reads. */
static void scribble(char *bytes, const char *write)
{
    size_t header = offsetof(struct ledger, groups[2]);
    uint16_t place;
    memcpy(&place, write, sizeof place);
    size_t at = place * sizeof(uint32_t) % (header + sound_size - first_record);
    memcpy(bytes + (at < header ? at : at - header + first_record), write + sizeof place,
           sizeof(uint32_t));
}

void fuzz_ledger(struct input input)
{
    if (!sound)
        make_sound_ledger();
    char *bytes = arena_copy(input.arena, sound, sound_size / 8, 8);
    PROMISE(bytes);
    for (size_t at = 0; at + WRITE_SIZE <= input.size; at += WRITE_SIZE)
        scribble(bytes, input.text + at);
    size_t lost = input.size % WRITE_SIZE == 1 ? 8 * (uint8_t)input.text[input.size - 1] : 0;
    bytes = arena_copy(input.arena, bytes, (sound_size - lost) / 8, 8);

    struct cw_result *result;
    PROMISE(bytes && briefing_read_run((const struct ledger *)sound, &result) >= 0);
    struct ledger_report report = {layout, 1e-9, SOME_COUNT, result, .run = result->runs[0]};
    PROMISE(report_ledger_copy(&report, bytes, sound_size - lost) >= 0);
    draw_result(result);
    result_free(result);
}
