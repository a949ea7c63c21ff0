#include "profile/tally.h"

#include <sys/sysmacros.h>

#include "profile/symbols.h"

/* Recursion can make ever new chains of calls. Beyond these, a sample keeps only its function. */
enum { DEEPEST_STACK = 256, MOST_CALLS = 1 << 17 };

/* The records, as sources/samples.h asks for them. */
struct sample_record {
    struct perf_event_header header;
    uint64_t id, address;
    int32_t process, thread;
    uint64_t ns;
    uint64_t more[];
};

struct mapping_record {
    struct perf_event_header header;
    int32_t process, thread;
    uint64_t start, size, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct task_record {
    struct perf_event_header header;
    int32_t process, parent_process, thread, parent_thread;
};

struct name_record {
    struct perf_event_header header;
    int32_t process, thread;
};

struct loss_record {
    struct perf_event_header header;
    uint64_t id, count;
};

struct throttle_record {
    struct perf_event_header header;
    uint64_t ns, id;
};

void tally_start(struct tally *tally, struct samplers *samplers, const struct ledger_map *ledger)
{
    *tally = (struct tally){samplers,
                            ledger,
                            .sites.item_size = sizeof(struct site),
                            .places.item_size = sizeof(struct code_place),
                            .calls.item_size = sizeof(struct sampled_call),
                            .sums.item_size = sizeof(struct site_sum)};
    for (size_t i = 0; i < STAND_INS; i++) {
        struct code_place *place = key_table_get(&tally->places, 0, i);
        place->site = key_table_add(&tally->sites, 0, i);
    }
}

const char *site_name(const struct tally *tally, size_t site)
{
    static const char *const stand_ins[STAND_INS] = {"[kernel]", "[unknown]", "[unknown callers]"};
    const struct site *found = key_table_at(&tally->sites, site);
    return found->binary ? function_name(found->binary, found->key.second) : stand_ins[site];
}

bool site_has_name(const struct tally *tally, size_t site)
{
    const struct site *found = key_table_at(&tally->sites, site);
    return found->binary && function_has_name(found->binary, found->key.second);
}

static size_t place_at(struct tally *tally, const struct sampled_process *process, uint64_t address)
{
    struct code_address code = address_space_find(&process->space, address);
    if (!code.binary)
        return IN_UNKNOWN_CODE;
    size_t known = tally->places.count;
    size_t index = key_table_add(&tally->places, (uintptr_t)code.binary, code.address);
    if (index == known) {
        size_t site = key_table_add(&tally->sites, (uintptr_t)code.binary,
                                    function_start(code.binary, code.address));
        ((struct site *)key_table_at(&tally->sites, site))->binary = code.binary;
        ((struct code_place *)key_table_at(&tally->places, index))->site = site;
    }
    return index;
}

static const struct unwind_rule *rule_at(struct tally *tally, size_t index)
{
    struct code_place *place = key_table_at(&tally->places, index);
    if (!place->rule.is_known) {
        const struct site *site = key_table_at(&tally->sites, place->site);
        place->rule = unwind_rule_at(site->binary, place->key.second);
        place->rule.is_outermost |= function_starts_goroutines(site->binary, site->key.second);
    }
    return &place->rule;
}

/*
 * Adds the places from the innermost on, and tells whether the outermost is among them. The words
 * are: the kind of registers, the registers, a size, the stack, and how much of that is filled.
 */
static bool unwind(struct tally *tally, const struct sampled_process *process,
                   const uint64_t *words, size_t *chain, size_t *depth)
{
    if (words[0] != PERF_SAMPLE_REGS_ABI_64)
        return false;
    const uint64_t *stack = words + 1 + __builtin_popcountll(UNWIND_REGISTERS);
    uint64_t filled = stack[0] ? stack[1 + stack[0] / sizeof *stack] : 0;
    struct stack_walk walk = stack_walk_start(words + 1, stack + 1, filled);
    while (*depth < DEEPEST_STACK) {
        size_t place = place_at(tally, process, walk.pc - walk.is_at_return);
        if (place == IN_UNKNOWN_CODE)
            return false;
        chain[(*depth)++] = place;
        const struct unwind_rule *rule = rule_at(tally, place);
        if (rule->is_outermost || !stack_walk_step(&walk, rule))
            return rule->is_outermost;
    }
    return false;
}

static void add_stack(struct tally *tally, const struct sampled_process *process,
                      const uint64_t *words, size_t place)
{
    size_t chain[DEEPEST_STACK + 1] = {place}, depth = place == IN_KERNEL;
    bool is_whole = unwind(tally, process, words, chain, &depth);
    depth += !depth;
    if (!is_whole)
        chain[depth++] = UNKNOWN_CALLERS;
    size_t call = NO_INDEX;
    while (depth--) {
        call = tally->calls.count < MOST_CALLS ? key_table_add(&tally->calls, call, chain[depth])
                                               : key_table_find(&tally->calls, call, chain[depth]);
        if (call == NO_INDEX) {
            call = key_table_add(&tally->calls, NO_INDEX, UNKNOWN_CALLERS);
            call = key_table_add(&tally->calls, call, place);
            is_whole = false;
            break;
        }
    }
    ((struct sampled_call *)key_table_at(&tally->calls, call))->samples++;
    tally->cut_stacks += !is_whole;
}

/* A thread outside any region of its own is in that of the whole process, if its main thread is. */
static uint32_t region_of(struct tally *tally, struct sampled_thread *thread,
                          const struct sample_record *sample)
{
    uint32_t region = trail_region_at(tally->ledger, &thread->trail, thread->id, sample->ns);
    struct sampled_thread *first = region ? NULL : threads_find(&tally->threads, sample->process);
    if (first) {
        region = trail_region_at(tally->ledger, &first->trail, first->id, sample->ns);
        return trail_region_is_shared(tally->ledger, region) ? region : 0;
    }
    tally->forgotten += region == REGION_FORGOTTEN;
    return region == REGION_FORGOTTEN ? 0 : region;
}

static const struct sampler *sampler_of(const struct tally *tally, uint64_t id)
{
    size_t index = key_table_find(&tally->samplers->by_id, id, 0);
    return index == NO_INDEX ? NULL : key_table_at(&tally->samplers->by_id, index);
}

static void add_sample(struct tally *tally, const struct sample_record *sample, int cpu)
{
    const struct sampler *sampler = sampler_of(tally, sample->id);
    if (!sampler || sample->thread <= 0)
        return;
    struct sampled_thread *thread =
        threads_get(&tally->threads, sample->process, sample->thread, 0);
    struct sampled_process *process = thread->process;
    tally->threads.rows[thread->row].cpu = cpu;
    bool is_user = (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    /* The record of a mapping may have been among those that were lost. */
    if (is_user && process->losses != tally->lost &&
        !address_space_find(&process->space, sample->address).binary) {
        process->losses = tally->lost;
        address_space_read(&process->space);
    }
    size_t index = is_user ? place_at(tally, process, sample->address) : IN_KERNEL;
    struct code_place *place = key_table_at(&tally->places, index);
    uint32_t region = tally->ledger ? region_of(tally, thread, sample) : 0;
    struct site_sum *sum = key_table_get(&tally->sums, place->site << 32 | region,
                                         thread->row << 32 | sampler->channel);
    *sum = (struct site_sum){sum->key, (uint32_t)place->site,      (uint32_t)thread->row,
                             region,   (uint32_t)sampler->channel, sum->sum};
    sum->sum.samples[sampler->which]++;
    if (!tally->samplers->channels[sampler->channel].periods[0]) {
        double period = (double)sample->more[0];
        sum->sum.periods += period;
        sum->sum.squares += period * period;
    } else if (sampler->channel == TIME_CHANNEL) {
        place->samples++;
        tally->time_samples++;
        if (tally->samplers->has_stacks)
            add_stack(tally, process, sample->more, index);
    }
}

static struct address_space *space_of(struct tally *tally, pid_t process, pid_t thread)
{
    return &threads_get(&tally->threads, process, thread, 0)->process->space;
}

static void read_record(void *context, const struct perf_event_header *record, int cpu)
{
    struct tally *tally = context;
    const struct mapping_record *map = (const void *)record;
    const struct task_record *task = (const void *)record;
    const struct name_record *name = (const void *)record;
    const struct sampler *sampler;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        add_sample(tally, (const void *)record, cpu);
        break;
    case PERF_RECORD_MMAP2:
        address_space_map(space_of(tally, map->process, map->thread),
                          (struct mapping){map->start, map->start + map->size, map->offset,
                                           makedev(map->major, map->minor), .inode = map->inode},
                          map->path);
        break;
    case PERF_RECORD_COMM:
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            address_space_clear(space_of(tally, name->process, name->thread));
        break;
    case PERF_RECORD_FORK:
        threads_get(&tally->threads, task->process, task->thread, task->parent_process);
        break;
    case PERF_RECORD_EXIT:
        threads_end(&tally->threads, task->thread);
        break;
    case PERF_RECORD_LOST:
        tally->lost += ((const struct loss_record *)record)->count;
        break;
    case PERF_RECORD_THROTTLE:
        if ((sampler = sampler_of(tally, ((const struct throttle_record *)record)->id)))
            tally->samplers->channels[sampler->channel].was_throttled = true;
        break;
    default:
        break;
    }
}

void tally_drain(struct tally *tally)
{
    rings_drain(&tally->samplers->rings, read_record, tally);
}

void tally_release(struct tally *tally)
{
    threads_release(&tally->threads);
    key_table_release(&tally->sites);
    key_table_release(&tally->places);
    key_table_release(&tally->calls);
    key_table_release(&tally->sums);
}
