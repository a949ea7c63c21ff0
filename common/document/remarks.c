#include "document/remarks.h"

#include <math.h>
#include <string.h>

#include "analysis/failure.h"
#include "support/text.h"

enum { MOST_TOLD = 20 };

static void widen_ranges(struct remark *remark, const struct notice *notice)
{
    for (size_t i = 0; i < notice_figure_count(&remark->notice); i++) {
        struct figure *lowest = &remark->notice.figures[i];
        for (size_t j = 0; j < notice_figure_count(notice); j++) {
            if (strcmp(notice->figures[j].name, lowest->name) != 0)
                continue;
            remark->highest[i] = fmax(remark->highest[i], notice->figures[j].number);
            lowest->number = fmin(lowest->number, notice->figures[j].number);
        }
    }
}

static void move_to_run(struct remarks *remarks, const struct run *run)
{
    const struct run *last = remarks->last_run;
    if ((run->variant || run->step) &&
        (!last || last->variant != run->variant || last->step != run->step))
        remarks->variant_count++;
    remarks->last_run = run;
}

static void add_variant(const struct remarks *remarks, struct remark *remark, const struct run *run)
{
    struct document *document = remarks->document;
    if (remark->last_variant == remarks->variant_count || notice_is_of_other_runs(&remark->notice))
        return;
    const char *name = run->variant_label
                           ? run->variant_label
                           : document_text(document, "%u %s%s", run->step, run_step_noun(run),
                                           run->step > 1 ? "s" : "");
    remark->variants =
        remark->variants ? document_text(document, "%s, %s", remark->variants, name) : name;
    remark->variant_count++;
    remark->last_variant = remarks->variant_count;
}

static void add_remark(struct remarks *remarks, struct document_block block,
                       const struct notice *notice, const struct run *run)
{
    struct document *document = remarks->document;
    if (!remarks->count)
        name_index_release(&document->names);
    struct arena scratch = {0};
    const char *key = notice_key(&scratch, notice);
    int found =
        key ? name_index_number(&document->names, "%s %s", block.label, key) : error_no_memory();
    arena_release(&scratch);
    size_t number = (size_t)document_check(document, found);
    if (number == remarks->count) {
        struct remark *first = DOCUMENT_APPEND(document, remarks->items, remarks->count);
        *first = (struct remark){block, .notice = *notice};
        for (size_t i = 0; i < MOST_FIGURES; i++)
            first->highest[i] = notice->figures[i].number;
    }
    struct remark *remark = (struct remark *)document_need(document, remarks->items) + number;
    widen_ranges(remark, notice);
    add_variant(remarks, remark, run);
    struct cpu_list *ranks = &remark->ranks;
    if (!ranks->count || ranks->cpus[ranks->count - 1] != (unsigned)run->rank)
        *DOCUMENT_APPEND(document, ranks->cpus, ranks->count) = (unsigned)run->rank;
}

void remarks_add(struct remarks *remarks, struct document_block block, const struct run *run)
{
    move_to_run(remarks, run);
    add_remark(remarks, block, &(struct notice){.pattern = block.text}, run);
}

void remarks_add_notices(struct remarks *remarks, const struct run *run)
{
    move_to_run(remarks, run);
    for (size_t i = 0; i < run->notice_count; i++) {
        bool is_warning = run->notices[i].is_warning;
        const struct document_block block = {BLOCK_NOTICE, is_warning ? "warning" : "note",
                                             .is_warning = is_warning};
        add_remark(remarks, block, &run->notices[i], run);
    }
}

static const char *remark_words(struct document *document, const struct remark *remark)
{
    struct notice notice = remark->notice;
    for (size_t i = 0; i < notice_figure_count(&notice); i++) {
        struct figure *figure = &notice.figures[i];
        char lowest[64], highest[64];
        text_format(lowest, sizeof lowest, "%.*f", figure->decimals, figure->number);
        text_format(highest, sizeof highest, "%.*f", figure->decimals, remark->highest[i]);
        if (!figure->word && strcmp(lowest, highest) != 0)
            figure->word = document_text(document, "%s to %s", lowest, highest);
    }
    return document_need(document, notice_text(&document->arena, &notice));
}

void remarks_tell(struct remarks *remarks)
{
    struct document *document = remarks->document;
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        if (i == MOST_TOLD && remarks->rank_count && !document->is_verbose) {
            document_add_notice(
                document, "note",
                document_text(document, "%zu more such lines; -V shows them.", remarks->count - i),
                false);
            return;
        }
        struct document_block block = remark->block;
        block.text = remark_words(document, remark);
        if (remark->variants && remark->variant_count < remarks->variant_count)
            block.text = document_text(document, "With %s: %s", remark->variants, block.text);
        if (remark->ranks.count < remarks->rank_count)
            block.text = document_text(
                document, "rank%s %s: %s", remark->ranks.count > 1 ? "s" : "",
                (char *)document_need(document, cpu_list_text(&document->arena, &remark->ranks)),
                block.text);
        document_add(document, block);
    }
}
