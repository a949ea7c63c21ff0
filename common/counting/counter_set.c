#include "counting/counter_set.h"

#include <signal.h>
#include <string.h>

#include "counting/access.h"
#include "sources/perf.h"
#include "sources/sensor_set.h"
#include "support/error.h"

enum { ATTACH_ATTEMPTS = 10 };
static const uint64_t TOP_DOWN_READ_NS = 2000000000;
/* The clock of events and the monotonic one may differ by this much, and by a hundredth. */
static const uint64_t CLOCK_SLACK_NS = 2000000, CHECK_SPAN_NS = 100000000;

static const struct gap restless = {
    CW_STATUS_PARTIAL, "the process kept starting threads while counters were attached to it",
    "Start the program under measure instead."};
static const struct gap vanished = {
    CW_STATUS_PARTIAL, "the process ended, and only its parent gets its last accounts", NULL};

static int add_part(struct counter_set *set, struct set_part part)
{
    if (!set->had_turn)
        set->had_turn = ARENA_NEW(&set->arena, bool, set->layout->group_count);
    if (set->for_regions && set->cpus.count && !set->scratch &&
        !(set->scratch = ARENA_NEW(&set->arena, uint64_t, 2 * set->layout->most_group_words)))
        return error_no_memory();
    part.span = part.span ? part.span : &set->layout->tasks;
    part.takes_turns = set->takes_turns;
    part.for_regions = set->for_regions;
    part.target.leaves_room = set->leaves_room;
    if (part.kinds & KINDS_SENSOR && !set->sensors &&
        !(set->sensors = ARENA_NEW(&set->arena, struct sensor_set, 1)))
        return error_no_memory();
    part.target.sensors = set->sensors;
    part.word = set->word_count;
    struct set_part *slot = ARENA_APPEND(&set->arena, set->parts, set->part_count);
    if (!slot || !part.scope || !set->had_turn)
        return error_no_memory();
    *slot = part;
    TRY(part_open(&set->arena, set->layout, slot));
    if (part_error(slot) == -ESRCH || (part.kinds == KINDS_ACCOUNTING && !slot->batch_count)) {
        part_close(slot);
        set->part_count--;
        return 0;
    }
    set->word_count += 1 + part.span->word_count;
    if (set->follows_cpus && part.target.task == ALL_TASKS && part.target.cpu != ANY_CPU) {
        slot->carried = ARENA_NEW(&set->arena, uint64_t, 1 + part.span->word_count);
        slot->last_good = ARENA_NEW(&set->arena, uint64_t, 1 + part.span->word_count);
        if (!slot->carried || !slot->last_good)
            return error_no_memory();
        part_note_cpu(slot);
    }
    for (size_t i = 0; i < slot->batch_count && !set->read_ns; i++)
        if (slot->batches[i].laid && slot->batches[i].laid->is_top_down)
            set->read_ns = clock_now_ns();
    return 0;
}

static int add_on_cpu(struct counter_set *set, struct target target, int cpu)
{
    target.cpu = cpu;
    target.sampling = set->sampling;
    bool is_whole_cpu = target.task == ALL_TASKS && !target.cgroup;
    struct set_part part = {
        .target = target,
        .kinds = (KINDS_PERF | (is_whole_cpu ? KINDS_SENSOR : 0)) & ~set->left_out,
        .is_timed = set->is_timed || set->takes_turns || is_whole_cpu,
        .kind = SCOPE_WHOLE,
        .scope = "",
    };
    if (target.cgroup) {
        part.kind = SCOPE_CGROUP;
        part.scope = target.cgroup->scope;
    } else if (set->breakdown == BY_CPU && cpu != ANY_CPU) {
        part.kind = SCOPE_CPU;
        part.scope = arena_printf(&set->arena, "cpu%d", cpu);
    } else if (set->breakdown == BY_THREAD && cpu == ANY_CPU) {
        part.kind = SCOPE_THREAD;
        part.scope = arena_printf(&set->arena, "thread%d", (int)target.task);
    }
    return add_part(set, part);
}

/*
 * The clocks for the tasks' time on any CPU are parts of no kind. They come first, so they run
 * within the time of the others, and what they have beyond that was really spent elsewhere.
 */
static int add_tasks(struct counter_set *set, struct target target, const struct task_list *tasks)
{
    static const struct span nothing;
    target.cpu = ANY_CPU;
    for (size_t i = 0; set->is_timed && set->cpus.count && i < tasks->count; i++) {
        target.task = tasks->ids[i];
        TRY(add_part(set, (struct set_part){&nothing, target, .is_timed = true, .scope = "",
                                            .kind = SCOPE_WHOLE}));
    }
    for (size_t cpu = 0; cpu < set->cpus.count || cpu == 0; cpu++) {
        for (size_t i = 0; i < tasks->count; i++) {
            target.task = tasks->ids[i];
            TRY(add_on_cpu(set, target, set->cpus.count ? (int)set->cpus.cpus[cpu] : ANY_CPU));
        }
    }
    return 0;
}

int counter_set_add_task(struct counter_set *set, struct target target)
{
    return add_tasks(set, target, &(struct task_list){&target.task, 1});
}

int counter_set_add_cpus(struct counter_set *set)
{
    for (size_t i = 0; i < set->cpus.count; i++)
        TRY(add_on_cpu(set, (struct target){.task = ALL_TASKS, .cgroup = set->cgroup},
                       (int)set->cpus.cpus[i]));
    return 0;
}

static int add_units(struct counter_set *set, unsigned kinds)
{
    for (const struct span *unit = set->layout->units;
         unit < set->layout->units + set->layout->unit_count; unit++)
        TRY(add_part(set, (struct set_part){unit,
                                            {.task = ALL_TASKS, .cpu = ANY_CPU},
                                            kinds,
                                            .kind = SCOPE_UNIT,
                                            .scope = unit_name(unit)}));
    return 0;
}

int counter_set_add_units(struct counter_set *set)
{
    return add_units(set, KINDS_SHARED | (KINDS_SENSOR & ~set->left_out));
}

int counter_set_adopt_units(struct counter_set *set, int (*receive)(int from), int from)
{
    size_t first = set->part_count;
    TRY(add_units(set, 0));
    for (size_t i = first; i < set->part_count; i++)
        TRY(part_adopt(&set->arena, &set->parts[i], receive, from));
    return 0;
}

static int open_tree(struct counter_set *set, pid_t root, bool awaits_exec)
{
    if (!(set->tree = ARENA_NEW(&set->arena, struct process_tree, 1)))
        return error_no_memory();
    process_tree_open(set->tree, root, awaits_exec);
    return 0;
}

int counter_set_add_accounts(struct counter_set *set, struct target target)
{
    if (target.task > 0 && !set->tree)
        TRY(open_tree(set, target.task, target.starts_at_exec));
    target = (struct target){target.task, ANY_CPU, .tree = set->tree};
    return add_part(set, (struct set_part){.target = target,
                                           .kinds = KINDS_ACCOUNTING & ~set->left_out,
                                           .kind = SCOPE_WHOLE,
                                           .scope = ""});
}

int counter_set_add_caller(struct counter_set *set)
{
    const struct target caller = {.task = CALLING_THREAD};
    TRY(counter_set_add_task(set, caller));
    return counter_set_add_accounts(set, caller);
}

static int list_threads(struct counter_set *set, bool with_children, struct task_list *threads)
{
    struct process_tree *tree = set->tree;
    *threads = (struct task_list){0};
    if (with_children)
        TRY(process_tree_find_descendants(tree, &set->arena));
    int result = process_list_threads(&set->arena, tree->root, threads);
    if (result == -ENOENT)
        return error_set(ESRCH, "there is no process %d", (int)tree->root);
    for (size_t i = 1; with_children && i < tree->processes.count; i++)
        if (result >= 0 || result == -ENOENT)
            result = process_list_threads(&set->arena, tree->processes.ids[i], threads);
    return result == -ENOENT ? 0 : result;
}

/* Gives 1 if threads started meanwhile. */
static int attach(struct counter_set *set, pid_t pid, bool with_children)
{
    struct task_list before, after;
    TRY(open_tree(set, pid, false));
    if (!set->tree->processes.count)
        return error_set(ENOENT, "/proc does not show this PID namespace; mount it again here");
    TRY(list_threads(set, with_children, &before));
    TRY(add_tasks(set, (struct target){.inherit = true}, &before));
    /* The counters may have taken the last descriptor. */
    if (list_threads(set, with_children, &after) == -ESRCH)
        return error_set(ESRCH, "process %d has ended", (int)pid);
    for (size_t i = 0; i < after.count; i++)
        if ((i >= before.count || before.ids[i] != after.ids[i]) &&
            !task_list_has(&before, after.ids[i]))
            return 1;
    return 0;
}

/*
 * A thread that starts meanwhile may have inherited its creator's events or not, and nothing tells
 * which. Attaching to it could count it twice, so all is opened afresh.
 */
int counter_set_add_process(struct counter_set *set, pid_t pid, bool with_children)
{
    /* Whoever may not count a process is refused, even if some of its descendants are theirs. */
    with_children = with_children && (kill(pid, 0) == 0 || access_read().perfmon);
    int result = attach(set, pid, with_children);
    for (int attempt = 1; result > 0 && attempt < ATTACH_ATTEMPTS; attempt++) {
        counter_set_close(set);
        result = attach(set, pid, with_children);
    }
    TRY(result);
    if (result)
        counter_set_mark(set, KINDS_PERF, &restless);
    return counter_set_add_accounts(set, (struct target){.task = pid});
}

void counter_set_close(struct counter_set *set)
{
    for (size_t i = 0; i < set->part_count; i++)
        part_close(&set->parts[i]);
    if (set->tree)
        process_tree_close(set->tree);
    arena_release(&set->arena);
    memset(&set->arena, 0, sizeof *set - offsetof(struct counter_set, arena));
}

/* CPU times that were only added in place of a program's are no reason to measure. */
static bool is_asked_for(const struct batch *batch)
{
    return batch->kind != BATCH_SENSOR || batch->unit || !batch->stands_in_for.status;
}

bool counter_set_counts_anything(const struct counter_set *set)
{
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++)
        for (size_t i = 0; i < part->batch_count; i++)
            if (part->batches[i].laid && !part->batches[i].error &&
                is_asked_for(part->batches[i].handle.batch))
                return true;
    return false;
}

int counter_set_error(const struct counter_set *set)
{
    int error = 0;
    for (size_t i = 0; i < set->part_count && !error; i++)
        error = part_error(&set->parts[i]);
    return error;
}

void counter_set_mark(struct counter_set *set, unsigned kinds, const struct gap *gap)
{
    for (struct set_part *part = set->parts; part < set->parts + set->part_count; part++)
        if (part->kinds & kinds && !part->gap)
            part->gap = gap;
}

/* A look at /proc is not cheap, and is needed here only if some batch shows what it finds. */
static void look_for_batches(struct counter_set *set)
{
    if (!set->tree || !set->tree->wanted || set->tree->has_ended)
        return;
    process_tree_look(set->tree);
    if (set->tree->has_vanished)
        counter_set_mark(set, KINDS_ACCOUNTING, &vanished);
}

static void look_at_sensors(struct counter_set *set)
{
    if (set->sensors && set->sensors->first)
        sensor_set_look(set->sensors);
}

void counter_set_switch_kinds(struct counter_set *set, size_t group, unsigned kinds, bool on)
{
    for (size_t i = 0; i < set->part_count; i++)
        part_switch(&set->parts[on ? set->part_count - 1 - i : i], group, kinds, on);
}

void counter_set_switch(struct counter_set *set, size_t group, bool on)
{
    if (on)
        look_for_batches(set);
    look_at_sensors(set);
    stopwatch_switch(on ? &set->on_time : &set->sure_time, on, clock_now_ns());
    counter_set_switch_kinds(set, group, set->tree && !on ? ~KINDS_ACCOUNTING : KINDS_ALL, on);
    stopwatch_switch(on ? &set->sure_time : &set->on_time, on, clock_now_ns());
    set->is_on = on;
    if (set->tree && !on) {
        look_for_batches(set);
        counter_set_switch_kinds(set, group, KINDS_ACCOUNTING, on);
    }
    if (set->had_turn && group < set->layout->group_count)
        set->had_turn[group] |= on;
}

void counter_set_pass_turn(struct counter_set *set, size_t from, size_t to)
{
    for (size_t i = 0; i < set->part_count; i++)
        part_pass_turn(&set->parts[i], from, to);
    set->had_turn[to] = true;
}

void counter_set_yield(struct counter_set *set, size_t group, bool yields)
{
    bool resumes = set->is_yielding && !yields && set->is_on;
    set->is_yielding = yields;
    for (size_t i = 0; i < set->part_count; i++)
        part_yield(&set->parts[i], yields);
    if (resumes)
        counter_set_switch_kinds(set, group, KINDS_CORE | KINDS_SHARED, true);
}

/*
 * A CPU's events stop for good when it goes offline, without an error, and its clock with them. A
 * clock that merely lags proves nothing: while anyone counts a cgroup, the kernel stops it for a
 * moment at each switch between cgroups.
 */
static bool has_gone_offline(struct counter_set *set, struct set_part *part, uint64_t asked_ns,
                             uint64_t clock_ns)
{
    uint64_t on_ns = growth(part->checked_ns, asked_ns);
    bool lags = growth(part->checked_clock_ns, clock_ns) + CLOCK_SLACK_NS < on_ns - on_ns / 100;
    if (lags && !part_clock_moves(part, !set->is_on))
        return true;
    if (lags || on_ns > CHECK_SPAN_NS) {
        part->checked_ns = stopwatch_ns(&set->sure_time, clock_now_ns());
        part->checked_clock_ns = clock_ns;
    }
    return false;
}

void counter_set_read_part(struct counter_set *set, struct set_part *part, uint64_t *reading)
{
    uint64_t *words = reading + part->word;
    if (part->is_offline) {
        memcpy(words, part->carried, (1 + part->span->word_count) * sizeof *words);
        return;
    }
    bool counts_all = part->target.task == ALL_TASKS && !part->target.cgroup;
    bool is_cpu = counts_all && part->kind != SCOPE_UNIT;
    uint64_t asked_ns = counts_all ? stopwatch_ns(&set->sure_time, clock_now_ns()) : 0;
    words[0] = part_read(part, part->span, READER_OWNER, words + 1);
    if (part->kind == SCOPE_UNIT)
        words[0] = asked_ns;
    if (is_cpu && !part->batches->error && has_gone_offline(set, part, asked_ns, words[0])) {
        part_fail(part, -ENODEV);
        part_read(part, part->span, READER_OWNER, words + 1);
    }
    if (part->carried)
        part_carry(part, words);
}

void counter_set_read(struct counter_set *set, uint64_t *reading)
{
    if (set->is_on)
        look_at_sensors(set);
    for (struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
        if (part->target.tree && set->is_on)
            look_for_batches(set);
        if (part->batch_count)
            counter_set_read_part(set, part, reading);
    }
    if (set->read_ns)
        set->read_ns = clock_now_ns();
}

uint64_t *counter_set_new_reading(struct counter_set *set)
{
    return ARENA_NEW(&set->arena, uint64_t, set->word_count);
}

void counter_set_read_group(struct counter_set *set, size_t group, enum reader reader,
                            uint64_t *words)
{
    const struct span *span = &set->layout->groups[group];
    for (size_t i = 0; i < set->part_count; i++) {
        struct set_part *part = &set->parts[i];
        if (i == 0 || part->target.cpu == ANY_CPU) {
            part_read(part, span, reader, words);
            continue;
        }
        uint64_t *more = set->scratch + reader * span->word_count;
        memset(more, 0, span->word_count * sizeof *more);
        part_read(part, span, reader, more);
        for (size_t word = 0; word < span->word_count; word++)
            words[word] += more[word];
    }
}

uint64_t counter_set_due_ns(const struct counter_set *set)
{
    return sooner(sooner(set->read_ns ? set->read_ns + TOP_DOWN_READ_NS : 0,
                         set->tree ? set->tree->due_ns : 0),
                  set->sensors && set->is_on ? set->sensors->due_ns : 0);
}

void counter_set_refresh(struct counter_set *set, uint64_t *reading)
{
    if (set->read_ns && clock_now_ns() >= set->read_ns + TOP_DOWN_READ_NS)
        counter_set_read(set, reading);
    if (set->tree && set->tree->due_ns && clock_now_ns() >= set->tree->due_ns)
        process_tree_look(set->tree);
    if (set->sensors && set->is_on)
        sensor_set_refresh(set->sensors);
}

struct task_time counter_set_task_time(const struct counter_set *set, const uint64_t *reading)
{
    struct task_time time = {0};
    bool has_own_clocks = false;
    for (const struct set_part *part = set->parts; part < set->parts + set->part_count; part++) {
        if (!part->is_timed || part->target.task == ALL_TASKS)
            continue;
        if (part->batches->error)
            return (struct task_time){0};
        bool is_clock = part->span != &set->layout->tasks;
        *(is_clock ? &time.anywhere_ns : &time.counted_ns) += reading[part->word];
        has_own_clocks |= is_clock;
        time.is_known = true;
    }
    if (!has_own_clocks)
        time.anywhere_ns = time.counted_ns;
    return time;
}
