/* Chooses what a result's document holds: one run, a job, repeats, a sweep or a trial. */
#include <string.h>

#include "analysis/advice.h"
#include "analysis/failure.h"
#include "analysis/ranking.h"
#include "document/audit.h"
#include "document/remarks.h"
#include "document/run.h"
#include "report/builders.h"

enum { MOST_IN_APPENDIX = 64 };

static void describe_placement(struct document *document, const struct run *run)
{
    document_add_chapter(document, "Placement", CHAPTER_MAIN);
    document_add_chart(document, BLOCK_PLACEMENT_CHART, (struct chart){&run, .run_count = 1});
}

static void describe_run(struct document *document, const struct run *run)
{
    run = run_with_rows(document, run);
    describe_facts(document, run, true);
    if (!document->in_appendix)
        describe_placement(document, run);
    describe_groups(document, run);
    describe_roofline(document, run, "");
    if (run->audit)
        describe_audit(document, run);
}

static void describe_appendix(struct document *document, const struct cw_result *result,
                              const struct job *job)
{
    document_add_chapter(document, job ? "Each rank" : "Each run", CHAPTER_MAIN);
    if (result->run_count > MOST_IN_APPENDIX)
        document_add_notice(document, "note",
                            document_text(document,
                                          "The first %d follow; all are in the sums above.",
                                          MOST_IN_APPENDIX),
                            false);
    for (size_t i = 0; i < result->run_count && i < MOST_IN_APPENDIX; i++) {
        const struct run *run = job ? job->runs[i] : result->runs[i];
        const char *name = job                   ? document_text(document, "Rank %d", run->rank)
                           : run->rank_count > 1 ? document_text(document, "Run %u, rank %d",
                                                                 run->repeat + 1, run->rank)
                                                 : document_text(document, "Run %zu", i + 1);
        document_add_chapter(document,
                             document_text(document, "%s on %s, CPUs %s", name, run->host,
                                           cpus_words(document, run)),
                             CHAPTER_FOLDED);
        document->in_appendix = true;
        describe_run(document, run);
        document->in_appendix = false;
    }
}

/* An audit's warnings are among them where no chapter shows them. */
static void describe_remarks(struct document *document, const struct cw_result *result,
                             const struct job *job, bool with_audits)
{
    struct remarks remarks = {document, .rank_count = job ? job->run_count : 0};
    for (size_t i = 0; job && i < job->run_count; i++)
        if (job->runs[i]->exit_status)
            remarks_add(&remarks,
                        (struct document_block){BLOCK_NOTICE, "Failed",
                                                ending_words(document, job->runs[i]),
                                                .is_warning = true},
                        job->runs[i]);
    for (size_t i = 0; i < result->run_count; i++) {
        const struct run *run = job ? job->runs[i] : result->runs[i];
        remarks_add_notices(&remarks, run);
        for (size_t j = 0; with_audits && run->audit && j < run->audit->warning_count; j++)
            remarks_add(&remarks,
                        (struct document_block){BLOCK_NOTICE, "audit", run->audit->warnings[j].text,
                                                .is_warning = true},
                        run);
    }
    remarks_tell(&remarks);
}

/* The advice has told of starvation already. */
static void describe_warnings(struct document *document, const struct cw_result *result,
                              const struct job *job)
{
    struct remarks remarks = {document, .rank_count = job ? job->run_count : 0};
    for (size_t i = job ? 0 : result->run_count - 1; i < result->run_count; i++) {
        struct run one = *result->runs[i];
        for (size_t j = 0; j < result->runs[i]->notice_count; j++) {
            one.notices = &result->runs[i]->notices[j];
            one.notice_count = 1;
            if (one.notices->is_warning &&
                !(one.notices->code && strcmp(one.notices->code, NOTICE_STARVED) == 0))
                remarks_add_notices(&remarks, &one);
        }
    }
    remarks_tell(&remarks);
}

/* Gives true if it is all of the report. */
static bool describe_opening_advice(struct document *document, const struct cw_result *result,
                                    const struct job *job)
{
    const struct run *last = result->runs[result->run_count - 1];
    bool is_all = !document->is_verbose && !document->has_appendix;
    if (is_all && last->command)
        document_add_fact(document, "Command", command_words(document, last));
    const char *failure;
    document_check(document, result_failure(&document->arena, result, &failure));
    if (failure)
        document_add_notice(document, "warning",
                            document_text(document, "The advice may mislead: %s.", failure), true);
    describe_advice(document, result);
    if (!is_all) {
        document_add_chapter(document, "The run", CHAPTER_MAIN);
        return false;
    }
    document_start_notes(document);
    describe_warnings(document, result, job);
    return true;
}

/* Charts and profiles are those of the best placement, and its command line comes last. */
static void describe_whole_trial(struct document *document, const struct ruled_result *ruled)
{
    const struct cw_result *best = describe_trial(document, ruled->result);
    size_t ranks = 1;
    while (ranks < best->run_count && best->runs[ranks]->repeat == best->runs[0]->repeat)
        ranks++;
    document_add_chapter(document, "The best placement", CHAPTER_MAIN);
    document_add_chart(document, BLOCK_PLACEMENT_CHART,
                       (struct chart){(const struct run *const *)best->runs, .run_count = ranks});
    describe_profile(document, best);
    document_start_notes(document);
    describe_remarks(document, ruled->result, NULL, true);
    describe_rulings(document, &ruled->rulings);
    document->in_notes = true;
    document_add(document, (struct document_block){BLOCK_COMMAND, "To run with the best placement",
                                                   .text = best->runs[0]->pin_command});
}

void describe_result(struct document *document, const void *ruled_result)
{
    const struct ruled_result *ruled = ruled_result;
    const struct cw_result *result = ruled->result;
    if (!result->run_count)
        return;
    const struct run *first = result->runs[0], *last = result->runs[result->run_count - 1];
    document->title = first->command ? command_words(document, first) : first->host;
    document->date = first->started;
    if (result_is_trial(result)) {
        describe_whole_trial(document, ruled);
        return;
    }

    if (result_is_comparison(result)) {
        struct comparison *own = DOCUMENT_NEW(document, struct comparison, 1);
        if (!ruled->comparison)
            document_check(document, comparison_of_result(&document->arena, result, own));
        describe_comparison(document, ruled->comparison ? ruled->comparison : own);
        return;
    }
    struct job gathered, *job = result_is_job(result) ? &gathered : NULL;
    bool is_summed = job || result_step_count(result) || result_repeat_count(result) > 1;
    if (job)
        document_check(document,
                       job_gather(&document->arena, result->runs, result->run_count, job));
    if (result_is_advised(result) && describe_opening_advice(document, result, job)) {
        describe_rulings(document, &ruled->rulings);
        return;
    }
    if (job) {
        describe_job(document, job);
        describe_job_audit(document, job);
    } else if (is_summed) {
        describe_start(document, result, true);
        (result_step_count(result) ? describe_scaling : describe_repeats)(document, result);
        describe_placement(document, last);
        if (last->audit)
            describe_audit_tables(document, "Placement audit of the last run", last);
    }
    for (size_t i = 0; !is_summed && i < result->run_count; i++) {
        if (i)
            document_add_chapter(document, NULL, CHAPTER_MAIN);
        describe_run(document, result->runs[i]);
    }
    describe_profile(document, result);
    if (is_summed)
        describe_rooflines(document, result);
    document_start_notes(document);
    describe_remarks(document, result, job, is_summed);
    describe_rulings(document, &ruled->rulings);
    if (is_summed && document->has_appendix)
        describe_appendix(document, result, job);
}
