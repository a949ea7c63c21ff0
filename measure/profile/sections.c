#include "profile/sections.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/name_index.h"
#include "cli/message.h"
#include "results/evaluate.h"
#include "results/store_format.h"
#include "support/status.h"
#include "support/text.h"

/* The functions with the largest share of any event are kept, and the others added up. */
enum { MOST_FUNCTIONS = 200 };
/* Rows that are no thread's. */
enum { ALL_THREADS = INT32_MAX - 2, KERNEL_REST, LEFT_OVER };

static const struct gap shared_unit = {
    CW_STATUS_UNSUPPORTED, "a unit that CPUs share cannot tell which function it works for", NULL};
static const struct gap held_by_markers = {
    CW_STATUS_NOT_COUNTED, "under -m the markers hold the hardware counters, so none samples",
    "Profile without -m."};
static const struct gap cannot_sample = {CW_STATUS_UNSUPPORTED,
                                         "its counter cannot take samples for a profile", NULL};

/* A function or library, by its kind, marked region and name. It becomes a section. */
struct hot_spot {
    struct table_key key;
    enum sampled_kind kind;
    uint32_t region;
    const char *name, *library;
    double ns;
};

/* What one thread did there, by the spot and the row. It becomes a row. */
struct spot_row {
    struct table_key key;
    struct sample_sum sums[]; /* one for each channel */
};

struct section_builder {
    const struct tally *tally;
    const struct estimator *estimator;
    const struct progress *progress;
    struct arena arena;
    struct name_index names;
    struct key_table spots, rows;
};

static size_t spot_for(struct section_builder *builder, struct key_table *spots,
                       struct hot_spot wanted)
{
    int name = or_die(name_index_number(&builder->names, "%s", wanted.name));
    size_t known = spots->count;
    size_t index =
        key_table_add(spots, (uint64_t)wanted.kind << 32 | wanted.region, (uint64_t)name);
    struct hot_spot *spot = key_table_at(spots, index);
    wanted.key = spot->key;
    if (index == known)
        *spot = wanted;
    else if (spot->library && wanted.library && strcmp(spot->library, wanted.library) != 0)
        spot->library = "several";
    return index;
}

static int more_important_first(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return ORDER_OF(y, x);
}

/* For each site, the function that it is stored under. */
static struct hot_spot *choose_functions(struct section_builder *builder)
{
    const struct tally *tally = builder->tally;
    struct key_table functions = {.item_size = sizeof(struct hot_spot)};
    size_t *of_site = allocated(ARENA_NEW(&builder->arena, size_t, tally->sites.count));
    for (size_t i = 0; i < tally->sites.count; i++) {
        const struct binary *binary = site_binary(tally, i);
        of_site[i] = spot_for(builder, &functions,
                              (struct hot_spot){.kind = SAMPLED_FUNCTION,
                                                .name = site_name(tally, i),
                                                .library = binary ? binary->name : NULL});
    }
    double *shares = allocated(ARENA_NEW(&builder->arena, double, functions.count));
    for (size_t i = 0; i < tally->sums.count; i++) {
        const struct site_sum *sampled = key_table_at(&tally->sums, i);
        const struct channel_total *total = &builder->estimator->totals[sampled->channel];
        /* An event of which there are only a few samples should not crowd out the others. */
        shares[of_site[sampled->site]] +=
            estimate_amount(&builder->estimator->channels[sampled->channel], &sampled->sum) /
            (total->sampled + MOST_FUNCTIONS * total->weight);
    }
    double *sorted =
        allocated(arena_copy(&builder->arena, shares, functions.count, sizeof *shares));
    qsort(sorted, functions.count, sizeof *sorted, more_important_first);
    double too_little = functions.count > MOST_FUNCTIONS ? sorted[MOST_FUNCTIONS] : 0;
    struct hot_spot *chosen =
        allocated(ARENA_NEW(&builder->arena, struct hot_spot, tally->sites.count));
    for (size_t i = 0; i < tally->sites.count; i++)
        chosen[i] = shares[of_site[i]] > too_little || i < STAND_INS
                        ? *(struct hot_spot *)key_table_at(&functions, of_site[i])
                        : (struct hot_spot){.kind = SAMPLED_FUNCTION, .name = "[other]"};
    key_table_release(&functions);
    return chosen;
}

static struct spot_row *row_for(struct section_builder *builder, struct hot_spot wanted, size_t row,
                                double ns)
{
    size_t spot = spot_for(builder, &builder->spots, wanted);
    ((struct hot_spot *)key_table_at(&builder->spots, spot))->ns += ns;
    return key_table_get(&builder->rows, spot, row);
}

static void add_rest(struct section_builder *builder, const char *name, size_t row, double ns)
{
    for (enum sampled_kind kind = SAMPLED_FUNCTION; kind < SAMPLED_KINDS; kind++)
        row_for(builder, (struct hot_spot){.kind = kind, .name = name}, row, ns);
}

static void gather(struct section_builder *builder)
{
    const struct tally *tally = builder->tally;
    const struct estimator *estimator = builder->estimator;
    const struct hot_spot *functions = choose_functions(builder);
    for (size_t i = 0; i < tally->sums.count; i++) {
        const struct site_sum *sampled = key_table_at(&tally->sums, i);
        const struct binary *binary = site_binary(tally, sampled->site);
        struct hot_spot spots[] = {functions[sampled->site],
                                   {.kind = SAMPLED_LIBRARY,
                                    .name = binary ? binary->name : functions[sampled->site].name},
                                   functions[sampled->site]};
        /* The third is the function within its marked region, if there is one. */
        spots[2].region = sampled->region;
        double ns = sampled->channel == TIME_CHANNEL
                        ? estimate_amount(estimator->channels, &sampled->sum)
                        : 0;
        for (size_t j = 0; j < LENGTH(spots) - !sampled->region; j++)
            sample_sum_add(&row_for(builder, spots[j], sampled->row, ns)->sums[sampled->channel],
                           &sampled->sum);
    }
    const struct channel_total *time = &estimator->totals[TIME_CHANNEL];
    if (!estimator->channels[TIME_CHANNEL].counter.kernel)
        add_rest(builder, site_name(tally, IN_KERNEL), KERNEL_REST, time->in_kernel);
    add_rest(builder, left_over_name(estimator), LEFT_OVER, time->left_over);
}

static int in_order_of_storing(const void *a, const void *b, void *context)
{
    const struct table_key *x = *(const struct table_key *const *)a;
    const struct table_key *y = *(const struct table_key *const *)b;
    const struct hot_spot *first = key_table_at(context, x->first);
    const struct hot_spot *second = key_table_at(context, y->first);
    if (first == second)
        return ORDER_OF(x->second, y->second);
    if (first->region != second->region)
        return ORDER_OF(first->region, second->region);
    if (first->kind != second->kind)
        return ORDER_OF(first->kind, second->kind);
    if (first->ns != second->ns)
        return ORDER_OF(second->ns, first->ns);
    return strcmp(first->name, second->name);
}

static struct count count_in(const struct estimator *estimator, const struct spot_row *row,
                             size_t channel)
{
    if (row->key.second < KERNEL_REST)
        return estimate_count(estimator, channel, &row->sums[channel]);
    const struct channel_total *total = &estimator->totals[channel];
    double amount = row->key.second == KERNEL_REST ? total->in_kernel : total->left_over;
    return amount || channel == TIME_CHANNEL ? estimate_rest(estimator, channel, amount)
                                             : (struct count){0};
}

/* How an event comes by its counts: from a channel, or else it is `missing` in every row. */
struct event_origin {
    size_t channel;
    struct count missing;
};

static struct event_origin origin_of(const struct section_builder *builder, size_t group,
                                     size_t event)
{
    const struct progress *progress = builder->progress;
    const struct plan *plan = progress->set->layout->plan;
    const struct batch *batch = plan_batch_of(plan, group, event);
    size_t channel = samplers_channel_of(builder->tally->samplers, plan, group, event);
    if (!batch || batch->kind == BATCH_SOFTWARE || batch->kind == BATCH_ACCOUNTING)
        return (struct event_origin){.channel = channel};
    struct count total = section_total(whole_run_of(progress->run, group), event);
    if (status_is_missing(total.status))
        return (struct event_origin){NO_INDEX, {total.status, .gap = total.gap}};
    return (struct event_origin){
        channel,
        count_of_gap(batch->kind == BATCH_SHARED || batch->kind == BATCH_SENSOR ? &shared_unit
                     : progress->set->sampling                                  ? &cannot_sample
                                               : &held_by_markers)};
}

static void add_row(struct section_builder *builder, struct section *section,
                    const struct spot_row *source, const struct event_origin *origins)
{
    const struct progress *progress = builder->progress;
    size_t index = source->key.second;
    const struct thread_row *thread =
        index < ALL_THREADS ? &builder->tally->threads.rows[index] : NULL;
    char scope[32] = "";
    if (thread && index >= MOST_OWN_ROWS)
        snprintf(scope, sizeof scope, "later%zu", index - MOST_OWN_ROWS);
    else if (thread)
        snprintf(scope, sizeof scope, "thread%d", progress->request->pid ? thread->id : (int)index);
    struct row *row = allocated(section_add_row(progress->result, progress->run, section,
                                                thread ? SCOPE_THREAD : SCOPE_WHOLE, scope));
    row->cpu = thread && progress->run->pinned ? thread->cpu : -1;
    struct count time = count_in(builder->estimator, source, TIME_CHANNEL);
    row->seconds = (double)time.value / 1e9;
    row->time_error = time.error / 1e9;
    for (size_t i = 0; i < progress->run->groups[section->group].event_count; i++)
        row->counts[i] = origins[i].channel == NO_INDEX
                             ? origins[i].missing
                             : count_in(builder->estimator, source, origins[i].channel);
}

/*
 * Rates are over the time of the thread that spent longest in the function, as a job's are over
 * its slowest rank's. The times of threads that ran one after another add up.
 */
static void set_time(struct section_builder *builder, struct section *section,
                     const struct spot_row *const *rows, size_t count)
{
    const struct sampled_threads *threads = &builder->tally->threads;
    struct arena scratch = {0};
    struct count_sum *lanes =
        allocated(ARENA_NEW(&scratch, struct count_sum, threads->lane_count + 1));
    const struct count_sum *longest = lanes;
    size_t busy_lanes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = rows[i]->key.second;
        struct count_sum *lane =
            &lanes[index < ALL_THREADS ? threads->rows[index].lane : threads->lane_count];
        struct count time = count_in(builder->estimator, rows[i], TIME_CHANNEL);
        busy_lanes += time.value && !lane->value;
        count_sum_add(lane, &time);
        longest = lane->value >= longest->value ? lane : longest;
    }
    struct count time = count_sum_result(longest);
    section->seconds = (double)time.value / 1e9;
    section->time_error = margin_of_largest(time.error, busy_lanes) / 1e9;
    arena_release(&scratch);
}

static struct section *start_section(struct section_builder *builder, size_t group,
                                     const struct hot_spot *spot)
{
    const struct progress *progress = builder->progress;
    struct arena *kept = &progress->result->arena;
    const char *parent =
        spot->region
            ? allocated(trail_region_name(&builder->arena, builder->tally->ledger, spot->region))
            : NULL;
    const char *name =
        allocated(arena_printf(&builder->arena, "%s:%s%s%s", sampled_kind_names[spot->kind],
                               spot->name, parent ? "@" : "", parent ? parent : ""));
    struct section *section =
        allocated(run_add_section(progress->result, progress->run, group, name));
    section->sampled = spot->kind;
    section->parent = parent ? allocated(text_printable(kept, parent)) : NULL;
    section->library = spot->library ? allocated(text_printable(kept, spot->library)) : NULL;
    return section;
}

static void add_section(struct section_builder *builder, size_t group,
                        const struct event_origin *origins, const struct spot_row *const *rows,
                        size_t count)
{
    struct section *section =
        start_section(builder, group, key_table_at(&builder->spots, rows[0]->key.first));
    set_time(builder, section, rows, count);
    struct spot_row *all = NULL;
    for (size_t i = 0; i < count; i++) {
        if (builder->progress->request->rows != ROWS_TOTALS || rows[i]->key.second >= ALL_THREADS) {
            add_row(builder, section, rows[i], origins);
            continue;
        }
        all = all ? all : allocated(arena_alloc(&builder->arena, 1, builder->rows.item_size));
        all->key.second = ALL_THREADS;
        for (size_t channel = 0; channel < builder->tally->samplers->channel_count; channel++)
            sample_sum_add(&all->sums[channel], &rows[i]->sums[channel]);
    }
    if (all)
        add_row(builder, section, all, origins);
}

void add_sampled_sections(const struct tally *tally, const struct estimator *estimator,
                          const struct progress *progress)
{
    size_t sums_size = tally->samplers->channel_count * sizeof(struct sample_sum);
    struct section_builder builder = {tally, estimator, progress,
                                      .spots.item_size = sizeof(struct hot_spot),
                                      .rows.item_size = sizeof(struct spot_row) + sums_size};
    gather(&builder);
    size_t count = builder.rows.count;
    const struct spot_row **rows =
        allocated(ARENA_NEW(&builder.arena, const struct spot_row *, count));
    for (size_t i = 0; i < count; i++)
        rows[i] = key_table_at(&builder.rows, i);
    qsort_r(rows, count, sizeof *rows, in_order_of_storing, &builder.spots);
    for (size_t group = 0; group < progress->run->group_count; group++) {
        size_t event_count = progress->run->groups[group].event_count;
        struct event_origin *origins =
            allocated(ARENA_NEW(&builder.arena, struct event_origin, event_count));
        for (size_t i = 0; i < event_count; i++)
            origins[i] = origin_of(&builder, group, i);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && rows[end]->key.first == rows[first]->key.first)
                end++;
            add_section(&builder, group, origins, rows + first, end - first);
        }
    }
    key_table_release(&builder.spots);
    key_table_release(&builder.rows);
    name_index_release(&builder.names);
    arena_release(&builder.arena);
}
