#include "document/run.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/merge.h"
#include "document/functions.h"
#include "document/region_tree.h"
#include "document/remarks.h"
#include "document/sheets.h"
#include "document/words.h"
#include "results/store.h"
#include "support/text.h"

enum { MOST_REGIONS_UNFOLDED = 2, MOST_REGIONS_IN_DETAIL = 200 };
static const double SLIGHT_SHARE = 0.05;

const char *machine_words(struct document *document, const struct run *run)
{
    const char *brand =
        run->machine.brand && *run->machine.brand ? run->machine.brand : run->machine.architecture;
    return document_text(document, "%s (%s)", brand ? brand : "unknown CPU",
                         run->machine.family ? run->machine.family : "generic");
}

static const char *binding_words(struct document *document, const struct run *run)
{
    if (!run->cpus.count)
        return run->inherited ? document_text(document, "%s, bound from outside", run->inherited)
                              : "any";
    const char *list = document_need(document, cpu_list_words(&document->arena, &run->cpus));
    if (run->expression && strcmp(run->expression, list) != 0)
        list = document_text(document, "%s = %s", run->expression, list);
    if (run->inherited)
        return document_text(document, "%s, not pinned; bound to %s from outside", list,
                             run->inherited);
    return document_text(document, "%s, %s", list, run->pinned ? "pinned" : "not pinned");
}

const char *cpus_words(struct document *document, const struct run *run)
{
    const char *binding = binding_words(document, run);
    return run->memory ? document_text(document, "%s; memory %s", binding, run->memory) : binding;
}

const char *ending_words(struct document *document, const struct run *run)
{
    return run->signal
               ? document_text(document, "signal %d (%s)", run->signal, strsignal(run->signal))
               : document_text(document, "exit status %d", run->exit_status);
}

const char *command_words(struct document *document, const struct run *run)
{
    return run->command ? document_need(document, text_shell_line(&document->arena, run->command))
                        : NULL;
}

const struct run *run_with_rows(struct document *document, const struct run *run)
{
    document_check(document, run_in_full(&document->arena, run, &run));
    return run;
}

void describe_facts(struct document *document, const struct run *run, bool with_time)
{
    if (run->command)
        document_add_fact(document, "Command", command_words(document, run));
    const char *host =
        run->rank >= 0 ? document_text(document, "rank %d on %s", run->rank, run->host) : run->host;
    document_add_fact(document, "Host",
                      document_text(document, "%s: %s", host, machine_words(document, run)));
    if (run->cpus.count || run->inherited || run->memory)
        document_add_fact(document, "CPUs", cpus_words(document, run));
    const char *seconds = document_need(document, number_words(&document->arena, run->seconds, -1));
    if (run->counted)
        document_add_fact(document, "Counted",
                          with_time ? document_text(document, "%s, for %s s", run->counted, seconds)
                                    : run->counted);
    if (run->exit_status)
        document_add(document,
                     (struct document_block){BLOCK_FACT, "Ended", ending_words(document, run),
                                             .is_warning = true});
}

void describe_notices(struct document *document, struct run *const *runs, size_t count)
{
    struct remarks remarks = {.document = document};
    for (size_t i = 0; i < count; i++)
        remarks_add_notices(&remarks, runs[i]);
    remarks_tell(&remarks);
}

/* The topics of a run or a job, as they go into a document. */
struct topic_walk {
    struct document *document;
    const struct job *job;
    topic_describer *describe_ranks; /* NULL for a single run */
};

/* It holds until the next one is made. */
static struct sheet sheet_of_topic(const struct topic_walk *walk, const struct topic *topic)
{
    struct arena *scratch = &walk->document->scratch;
    struct sheet sheet;
    arena_release(scratch);
    const struct rank_section *first = topic->rank_sections;
    document_check(walk->document,
                   !walk->describe_ranks
                       ? sheet_of_section(scratch, first->run, first->section, &sheet)
                   : walk->document->is_verbose ? sheet_by_rank(scratch, topic, &sheet)
                                                : sheet_in_bands(scratch, topic, &sheet));
    return sheet;
}

/* Gives the index of the topic's chapter. */
static size_t describe_topic(const struct topic_walk *walk, const struct topic *topic,
                             const struct sheet *sheet, enum chapter_kind kind)
{
    struct document *document = walk->document;
    size_t rank_count = walk->job->run_count;
    const char *title = section_words(document, topic->region, topic->group);
    if (topic->rank_section_count < rank_count)
        title = document_text(document, "%s, in %zu of %zu ranks", title, topic->rank_section_count,
                              rank_count);
    size_t chapter = document_add_chapter(document, title, kind);
    struct remarks notes = {document, .rank_count = rank_count};
    for (const struct rank_section *rank_section = topic->rank_sections;
         rank_section < topic->rank_sections + topic->rank_section_count; rank_section++) {
        topic_prefetch(topic, rank_section);
        const char *note = rank_section_head(rank_section).note;
        if (note)
            remarks_add(&notes,
                        (struct document_block){BLOCK_NOTICE, "note", note, .is_warning = true},
                        rank_section->run);
    }
    remarks_tell(&notes);
    if (walk->describe_ranks)
        walk->describe_ranks(document, walk->job, topic, sheet);
    else
        describe_sheet(document, sheet);
    return chapter;
}

static void describe_interval(const struct topic_walk *walk, const struct topic *topic,
                              struct timeline_grid *timeline)
{
    struct document *document = walk->document;
    struct sheet sheet = sheet_of_topic(walk, topic);
    if (!timeline->grid) {
        document_add_chapter(document, timeline_title(document, topic->group), CHAPTER_MAIN);
        *timeline = timeline_grid_add(document, &sheet);
    }
    timeline_grid_add_row(document, timeline, &sheet, topic->end_time, topic->seconds);
    document_add_footnote(document, "Some intervals",
                          &(struct value){CW_STATUS_MEASURED, .coverage = 1,
                                          .note = topic->rank_sections->section->note});
}

static int longer_first(const void *a, const void *b)
{
    const struct topic *x = (*(const struct region_node *const *)a)->topic;
    const struct topic *y = (*(const struct region_node *const *)b)->topic;
    return x->seconds != y->seconds ? ORDER_OF(y->seconds, x->seconds) : ORDER_OF(x, y);
}

/* For each node, whether it is among the longest, which get a chapter. */
static const bool *choose_longest(struct document *document, const struct region_node *nodes,
                                  size_t count)
{
    const struct region_node **order = DOCUMENT_NEW(document, const struct region_node *, count);
    bool *is_chosen = DOCUMENT_NEW(document, bool, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &nodes[i];
    qsort(order, count, sizeof *order, longer_first);
    for (size_t i = 0; i < count && (i < MOST_REGIONS_IN_DETAIL || document->is_verbose); i++)
        is_chosen[order[i] - nodes] = true;
    return is_chosen;
}

/* The program did not choose its automatic regions, so a text keeps the slight ones to a line. */
static bool is_slight(const struct document *document, const struct topic *region,
                      const struct topic *whole)
{
    enum origin origin = region->rank_sections->section->origin;
    return origin != ORIGIN_PROGRAM && whole && !document->is_verbose && !document->has_appendix &&
           (origin == ORIGIN_MPI_START_UP || region->seconds < SLIGHT_SHARE * whole->seconds);
}

static void describe_regions(const struct topic_walk *walk, const struct topic *whole,
                             const struct topic **regions, size_t count)
{
    struct document *document = walk->document;
    const struct region_node *nodes = regions_in_tree_order(document, regions, count);
    const bool *is_chosen = choose_longest(document, nodes, count);
    struct region_tree tree = {0};
    if (whole) {
        struct sheet sheet = sheet_of_topic(walk, whole);
        region_tree_relate_to(document, &tree, &sheet, whole->seconds);
    }
    for (size_t i = 0; i < count; i++) {
        struct sheet sheet = sheet_of_topic(walk, nodes[i].topic);
        struct grid_row *row = region_tree_add(document, &tree, &nodes[i], &sheet);
        if (!i && count > MOST_REGIONS_IN_DETAIL && !document->is_verbose)
            document_add_notice(document, "note",
                                document_text(document,
                                              "The longest %d follow; -V and CSV have all.",
                                              MOST_REGIONS_IN_DETAIL),
                                false);
        if (is_chosen[i] && !is_slight(document, nodes[i].topic, whole))
            row->chapter =
                describe_topic(walk, nodes[i].topic, &sheet,
                               count > MOST_REGIONS_UNFOLDED ? CHAPTER_FOLDED : CHAPTER_MINOR);
        else
            document_check(document, footnotes_add_sheet(&document->footnotes, &sheet));
    }
}

static struct sheet sheet_of_function(const struct function_list *list, size_t index)
{
    return sheet_of_topic(list->context, list->topics[index]);
}

static size_t describe_function(const struct function_list *list, size_t index,
                                const struct sheet *sheet)
{
    return describe_topic(list->context, list->topics[index], sheet, CHAPTER_FOLDED);
}

static void describe_group(const struct topic_walk *walk, size_t group)
{
    const struct job *job = walk->job;
    const struct topic *end = job->topics + job->topic_count, *whole = NULL, **regions = NULL;
    struct timeline_grid timeline = {0};
    for (const struct topic *topic = job->topics; topic < end; topic++)
        if (topic->group_number == group && topic->is_interval)
            describe_interval(walk, topic, &timeline);
    size_t region_count = 0;
    struct function_list functions = {
        .context = walk, .sheet_of = sheet_of_function, .describe = describe_function};
    for (const struct topic *topic = job->topics; topic < end; topic++) {
        if (topic->group_number != group || topic->is_interval)
            continue;
        if (topic->sampled) {
            *DOCUMENT_APPEND(walk->document, functions.topics, functions.count) = topic;
        } else if (topic->region) {
            *DOCUMENT_APPEND(walk->document, regions, region_count) = topic;
        } else {
            struct sheet sheet = sheet_of_topic(walk, whole = topic);
            describe_topic(walk, topic, &sheet, CHAPTER_MAIN);
        }
    }
    if (region_count)
        describe_regions(walk, whole, regions, region_count);
    describe_functions(walk->document, &functions);
}

void describe_job_groups(struct document *document, const struct job *job,
                         topic_describer *describe)
{
    for (size_t group = 0; group < job->group_count; group++)
        describe_group(&(struct topic_walk){document, job, describe}, group);
}

/* A run is a job of one rank, in which each section is a topic. */
void describe_groups(struct document *document, const struct run *run)
{
    struct rank_section *rank_sections =
        DOCUMENT_NEW(document, struct rank_section, run->section_count);
    struct job job = {.run_count = 1,
                      .topics = DOCUMENT_NEW(document, struct topic, run->section_count),
                      .topic_count = run->section_count,
                      .group_count = run->group_count};
    for (size_t i = 0; i < run->section_count; i++) {
        const struct section *section = &run->sections[i];
        rank_sections[i] = (struct rank_section){run, .section = section};
        job.topics[i] = topic_of_section(run, section, section->group);
        job.topics[i].rank_sections = &rank_sections[i];
        job.topics[i].rank_section_count = 1;
    }
    describe_job_groups(document, &job, NULL);
}
