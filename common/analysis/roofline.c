#include "analysis/roofline.h"

#include <math.h>

#include "support/error.h"
#include "support/status.h"

/* Declared work may pass a ceiling by this factor before it is taken to be under a higher one. */
#define SLACK 1.1

enum work {
    WORK_DP,
    WORK_SP,
    WORK_DRAM,
    WORK_L3,
    WORK_L2,
    WORK_DECLARED_FLOPS,
    WORK_DECLARED_BYTES,
    WORK_COUNT,
};

static const struct {
    const char *quantity;
    enum ceiling_kind ceiling;
} works[WORK_COUNT] = {
    [WORK_DP] = {"dp_flops", CEILING_DP},
    [WORK_SP] = {"sp_flops", CEILING_SP},
    [WORK_DRAM] = {"dram_bytes", CEILING_DRAM},
    [WORK_L3] = {"l3_bytes", CEILING_L3},
    [WORK_L2] = {"l2_bytes", CEILING_L2},
    [WORK_DECLARED_FLOPS] = {"declared_flops", CEILING_DP},
    [WORK_DECLARED_BYTES] = {"declared_bytes", CEILING_DRAM},
};

/* The work of the run or of one region, gathered from all its groups. */
struct account {
    const char *region, *parent, *note;
    struct value amounts[WORK_COUNT];
    double seconds[WORK_COUNT];
    size_t threads;
    bool is_sampled;
};

struct work_book {
    struct account *accounts; /* the whole run's is the first */
    size_t count;
    json_t *index; /* region name -> account */
};

/* A rate, and the ceiling that it is held against. */
struct load {
    struct value rate;
    const struct ceiling *ceiling;
};

const char *roofline_point_name(const struct roofline_point *point)
{
    return point->region ? point->region : "whole run";
}

const char *roofline_subject(struct arena *arena, const struct run *run)
{
    unsigned count = run->ceilings[0].cpu_count;
    const char *cpus = arena_printf(arena, "%u CPU%s", count, count == 1 ? "" : "s");
    return cpus && run->rank >= 0 ? arena_printf(arena, "rank %d, %s", run->rank, cpus) : cpus;
}

const char *roofline_side(const struct ceiling *ceiling)
{
    return ceiling->is_bandwidth ? "memory" : "compute";
}

const char *roofline_unit(const struct ceiling *ceiling)
{
    return ceiling->is_bandwidth ? "MBytes/s" : "MFLOP/s";
}

static void book(struct account *account, enum work work, const struct value *value, double seconds)
{
    struct value *amount = &account->amounts[work];
    if (!status_has_number(amount->status) && value->status != CW_STATUS_NONE) {
        *amount = *value;
        account->seconds[work] = seconds;
    } else if (status_has_number(value->status)) {
        value_absorb_quality(amount, value);
        amount->number += value->number;
        account->seconds[work] += seconds;
    }
}

static struct account *find_account(const struct work_book *books, const char *region)
{
    json_t *position = region ? json_object_get(books->index, region) : NULL;
    return position ? &books->accounts[json_integer_value(position)] : NULL;
}

static struct account *open_account(struct arena *arena, struct work_book *books,
                                    const struct section *section)
{
    struct account *account =
        section->region ? find_account(books, section->region) : books->accounts;
    if (account)
        return account;
    json_t *position = json_integer((json_int_t)books->count);
    if (json_object_set_new_nocheck(books->index, section->region, position) < 0)
        return NULL;
    account = ARENA_APPEND(arena, books->accounts, books->count);
    if (account)
        *account = (struct account){
            .region = section->region, .parent = section->parent, .is_sampled = section->sampled};
    return account;
}

static int book_section(struct arena *arena, struct work_book *books, const struct run *run,
                        const struct section *section)
{
    struct account *account = open_account(arena, books, section);
    if (!account)
        return error_no_memory();
    struct values values;
    TRY(evaluate_total(arena, run, section, &values));
    for (enum work work = 0; work < WORK_COUNT; work++) {
        size_t index = group_find_quantity(&run->groups[section->group], works[work].quantity);
        if (index != NO_INDEX)
            book(account, work, &values.quantities[index], section->seconds);
    }
    size_t threads = 0;
    for (size_t i = 0; section->region && i < section->row_count; i++)
        threads += section->rows[i].calls &&
                   (section->rows[i].kind == SCOPE_THREAD || section->rows[i].kind == SCOPE_CPU);
    account->threads = threads > account->threads ? threads : account->threads;
    account->note = section->note ? section->note : account->note;
    return 0;
}

static bool has_work(const struct account *account, enum work work)
{
    return status_has_number(account->amounts[work].status) && account->amounts[work].number > 0;
}

static bool declares(const struct account *account)
{
    return has_work(account, WORK_DECLARED_FLOPS) || has_work(account, WORK_DECLARED_BYTES);
}

/* A parent comes before its children, which also rules out a cycle in a stored result. */
static bool lies_in_declaring_region(const struct work_book *books, const struct account *account)
{
    for (const struct account *parent;
         (parent = find_account(books, account->parent)) && parent < account; account = parent)
        if (declares(parent))
            return true;
    return false;
}

static void sum_declared_work(const struct work_book *books, const struct run *run)
{
    struct account *whole = books->accounts;
    if (declares(whole))
        return;
    for (struct account *region = whole + 1; region < whole + books->count; region++) {
        if (!declares(region) || lies_in_declaring_region(books, region))
            continue;
        for (enum work work = WORK_DECLARED_FLOPS; work <= WORK_DECLARED_BYTES; work++) {
            book(whole, work, &region->amounts[work], 0);
            whole->seconds[work] = run->seconds;
        }
    }
}

const struct ceiling *roofline_ceiling(const struct run *run, enum ceiling_kind kind)
{
    for (size_t i = 0; i < run->ceiling_count; i++)
        if (run->ceilings[i].kind == kind && run->ceilings[i].rate > 0)
            return &run->ceilings[i];
    return NULL;
}

static struct value absent(enum cw_status status, const char *reason)
{
    return (struct value){.status = status, .number = NAN, .note = reason};
}

static struct value with_number(struct value value, double number)
{
    value.is_count = false;
    value.margin = value.margin && value.number ? fabs(number) * value_error(&value) : 0;
    value.number = status_has_number(value.status) ? number : NAN;
    return value;
}

static struct load load_of(const struct run *run, const struct account *account, enum work work)
{
    struct load load = {account->amounts[work], roofline_ceiling(run, works[work].ceiling)};
    if (load.rate.status == CW_STATUS_NONE)
        load.rate = absent(CW_STATUS_NOT_COUNTED, work <= WORK_SP
                                                      ? "no group of this run counts FLOPs"
                                                      : "no group of this run counts DRAM traffic");
    else if (status_has_number(load.rate.status) && !load.ceiling)
        load.rate = absent(CW_STATUS_NOT_COUNTED, "the run has no ceiling for it");
    else if (status_has_number(load.rate.status) && account->seconds[work] <= 0)
        load.rate = absent(CW_STATUS_UNDEFINED, "it took no time");
    else
        load.rate = with_number(load.rate, load.rate.number / account->seconds[work]);
    return load;
}

static bool is_known(const struct load *load)
{
    return status_has_number(load->rate.status);
}

static double share_of(const struct load *load)
{
    return is_known(load) ? load->rate.number / load->ceiling->rate : -1;
}

static struct load heavier(struct load first, struct load second)
{
    return share_of(&second) > share_of(&first) ? second : first;
}

/* A declaration names no precision and no cache level: take the lowest ceiling that can hold it. */
static struct load declared_load(const struct run *run, const struct account *account,
                                 enum work work)
{
    struct load load = load_of(run, account, work);
    while (share_of(&load) > SLACK) {
        const struct ceiling *next = NULL;
        for (const struct ceiling *it = run->ceilings; it < run->ceilings + run->ceiling_count;
             it++)
            if (it->is_bandwidth == load.ceiling->is_bandwidth && it->rate > load.ceiling->rate &&
                (!next || it->rate < next->rate))
                next = it;
        if (!next)
            break;
        load.ceiling = next;
    }
    return load;
}

static struct load compute_load(const struct run *run, const struct account *account)
{
    struct load counted = heavier(load_of(run, account, WORK_DP), load_of(run, account, WORK_SP));
    if (has_work(account, WORK_DECLARED_FLOPS) || (declares(account) && !is_known(&counted)))
        if (share_of(&counted) <= 0)
            return declared_load(run, account, WORK_DECLARED_FLOPS);
    return counted;
}

static struct load memory_load(const struct run *run, const struct account *account)
{
    struct load load = load_of(run, account, WORK_DRAM);
    if (!is_known(&load) && has_work(account, WORK_DECLARED_BYTES))
        load = declared_load(run, account, WORK_DECLARED_BYTES);
    /* Without the traffic to DRAM, a cache's says little; but it is all that a function has. */
    if (!is_known(&load) && !account->is_sampled)
        return load;
    return heavier(heavier(load, load_of(run, account, WORK_L3)), load_of(run, account, WORK_L2));
}

static int add_caveat(struct arena *arena, struct roofline_point *point, const char *sentence)
{
    point->caveat = sentence && point->caveat
                        ? arena_printf(arena, "%s %s", point->caveat, sentence)
                        : sentence;
    return point->caveat ? 0 : error_no_memory();
}

static int add_caveats(struct arena *arena, struct roofline_point *point,
                       const struct account *account, const struct load *compute,
                       const struct load *memory)
{
    if (!point->binding)
        return 0;
    if (memory->rate.status == CW_STATUS_DECLARED && memory->ceiling->kind != CEILING_DRAM)
        TRY(add_caveat(arena, point, "It moves more than DRAM can, so its data is in a cache."));
    if (compute->rate.status == CW_STATUS_DECLARED && compute->ceiling->kind != CEILING_DP)
        TRY(add_caveat(arena, point, "It is too fast for double precision."));
    if (compute->rate.number == 0 && account->amounts[WORK_SP].status == CW_STATUS_NONE &&
        compute->rate.status != CW_STATUS_DECLARED)
        TRY(add_caveat(arena, point, "It has no DP FLOPs; -g MEM_SP counts single precision."));
    if (point->figures[ROOFLINE_SHARE].number > 100 * SLACK)
        TRY(add_caveat(arena, point, "Its work is overstated, or the ceiling was measured low."));
    if (account->is_sampled)
        TRY(add_caveat(arena, point,
                       "A function's traffic is a cache's, so DRAM may bind it more."));
    if (account->threads && account->threads < point->binding->cpu_count)
        TRY(add_caveat(arena, point,
                       arena_printf(arena,
                                    "It was marked in %zu thread%s; the ceilings are of %u CPUs.",
                                    account->threads, account->threads == 1 ? "" : "s",
                                    point->binding->cpu_count)));
    return 0;
}

static int place(struct arena *arena, const struct run *run, const struct account *account,
                 struct roofline_point *point)
{
    struct load compute = compute_load(run, account), memory = memory_load(run, account);
    struct load binding = heavier(compute, memory);
    struct value both = compute.rate;
    value_absorb_quality(&both, &memory.rate);

    struct value *figures = point->figures;
    point->region = account->region;
    figures[ROOFLINE_FLOPS] = with_number(compute.rate, 1e-6 * compute.rate.number);
    figures[ROOFLINE_BANDWIDTH] = with_number(memory.rate, 1e-6 * memory.rate.number);
    figures[ROOFLINE_INTENSITY] = with_number(both, compute.rate.number / memory.rate.number);
    figures[ROOFLINE_SHARE] = with_number(both, 100 * share_of(&binding));
    for (size_t i = ROOFLINE_INTENSITY; both.margin && i <= ROOFLINE_SHARE; i++) {
        double error = hypot(value_error(&compute.rate), value_error(&memory.rate));
        figures[i].margin = error * figures[i].number;
        if (error > WIDEST_RATIO_ERROR)
            figures[i] = absent(CW_STATUS_UNDEFINED, "there are too few samples for a ratio");
    }
    if (status_has_number(both.status) && memory.rate.number == 0)
        figures[ROOFLINE_INTENSITY] = absent(CW_STATUS_UNDEFINED, "it moved no data");
    if (status_has_number(both.status) && share_of(&binding) == 0)
        figures[ROOFLINE_SHARE] = absent(CW_STATUS_UNDEFINED, "it has no FLOPs and moved no data");
    if (status_has_number(figures[ROOFLINE_SHARE].status))
        point->binding = binding.ceiling;
    TRY(add_caveats(arena, point, account, &compute, &memory));
    const char *own = point->own_caveat = point->caveat;
    if (!account->note)
        return 0;
    point->caveat = arena_printf(arena, "%s.%s%s", account->note, own ? " " : "", own ? own : "");
    return point->caveat ? 0 : error_no_memory();
}

/* A profile lists its hottest functions first. */
static bool is_to_place(const struct work_book *books, const struct section *section,
                        size_t *functions)
{
    if (!section->sampled || find_account(books, section->region))
        return !section->is_interval;
    return section->library && !section->parent && ++*functions <= FEW_FUNCTIONS;
}

static int place_all(struct arena *arena, struct work_book *books, const struct run *run,
                     struct roofline_point **points)
{
    if (!books->index || !ARENA_APPEND(arena, books->accounts, books->count))
        return error_no_memory();
    for (size_t i = 0, functions = 0; i < run->section_count; i++)
        if (is_to_place(books, &run->sections[i], &functions))
            TRY(book_section(arena, books, run, &run->sections[i]));
    sum_declared_work(books, run);
    if (!(*points = ARENA_NEW(arena, struct roofline_point, books->count)))
        return error_no_memory();
    for (size_t i = 0; i < books->count; i++)
        TRY(place(arena, run, &books->accounts[i], &(*points)[i]));
    return 0;
}

int roofline_place(struct arena *arena, const struct run *run, struct roofline_point **points,
                   size_t *count)
{
    *points = NULL;
    *count = 0;
    if (!run->ceiling_count || !run->section_count)
        return 0;
    struct work_book books = {.index = json_object()};
    int result = place_all(arena, &books, run, points);
    json_decref(books.index);
    *count = result < 0 ? 0 : books.count;
    return result;
}
