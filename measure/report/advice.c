/* One screen for --advise: where the time went, and what to change. */
#include "analysis/advice.h"

#include <math.h>

#include "document/functions.h"
#include "document/run.h"
#include "report/builders.h"

enum { HOTTEST_NAMED = 3 };
static const double LEAST_PERCENT = 0.5;

/* Adds "12% name" to a list, unless that is next to nothing or not known. */
static void add_share(struct document *document, const char **list, double part, double whole,
                      const char *name)
{
    double percent = 100 * part / whole;
    if (percent >= LEAST_PERCENT && isfinite(percent))
        *list = document_text(document, "%s%s%.0f%% %s", *list ? *list : "", *list ? ", " : "",
                              percent, name);
}

static void add_list(struct document *document, const char *label, const char *lead,
                     const char *list)
{
    if (lead || list)
        document_add_fact(document, label,
                          document_text(document, "%s%s%s", lead ? lead : "",
                                        lead && list ? ": " : "", list ? list : ""));
}

/* As the average thread of the average rank has spent it. */
static void describe_time(struct document *document, const struct advice *advice)
{
    const double *timings = advice->timings;
    const char *list = NULL;
    /* A rank that is done early waits for the others in MPI_Finalize. */
    double elapsed = fmax(timings[TIMING_ELAPSED], timings[TIMING_RANKS] * timings[TIMING_LONGEST]);
    double serial = timings[TIMING_SERIAL];
    double in_mpi = elapsed - timings[TIMING_RANKS_BUSY];
    double team = timings[TIMING_THREADS] / timings_process_count(timings);
    double work = (timings[TIMING_THREADS_BUSY] - serial) / team;
    add_share(document, &list, work, elapsed, "parallel work");
    add_share(document, &list, elapsed - work - serial - fmax(0, in_mpi), elapsed,
              "waiting in OpenMP");
    add_share(document, &list, serial, elapsed, "serial");
    if (isnan(team))
        add_share(document, &list, timings[TIMING_RANKS_BUSY], elapsed, "outside MPI");
    add_share(document, &list, in_mpi, elapsed, "in MPI");
    add_list(document, "Time",
             document_text(document, "%.3g s%s", advice->seconds,
                           timings[TIMING_RANKS] > 0 ? " without MPI's start-up" : ""),
             list);

    double used = advice->user + advice->system;
    list = NULL;
    add_share(document, &list, advice->user, used, "in user mode");
    add_share(document, &list, advice->system, used, "in the kernel");
    if (list)
        add_list(document, "CPUs", document_text(document, "%.3g s of CPU time", used), list);
}

static void describe_hottest(struct document *document, const struct advice *advice)
{
    const struct symptoms *symptoms = &advice->typical;
    const struct run *run = symptoms->run;
    const char *list = NULL;
    size_t count = 0;
    /* Functions are stored with the longest first. */
    for (size_t i = 0; i < run->section_count && count < HOTTEST_NAMED; i++) {
        const struct section *it = &run->sections[i];
        if (it->sampled != SAMPLED_FUNCTION || !it->library || it->parent)
            continue;
        add_share(document, &list, symptom_in(symptoms, it, "cpu_seconds"),
                  symptom(symptoms, "cpu_seconds"),
                  function_words(document, name_without_prefix(it->region)));
        count++;
    }
    const char *whose =
        list && advice->run_count > 1 ? document_text(document, "rank %d", run->rank) : NULL;
    add_list(document, "Hottest", whose, list);

    static const char *const parts[][2] = {{"retiring_slots", "retiring"},
                                           {"backend_slots", "back end"},
                                           {"frontend_slots", "front end"},
                                           {"speculation_slots", "speculation"}};
    list = NULL;
    for (size_t i = 0; i < LENGTH(parts); i++)
        add_share(document, &list, symptom(symptoms, parts[i][0]), symptom(symptoms, "slots"),
                  parts[i][1]);
    add_list(document, "Cores", list ? whose : NULL, list);
}

static void describe_finding(struct document *document, const struct advice *advice, size_t index)
{
    const struct finding *finding = &advice->findings[index];
    const char *title =
        document_text(document, "%zu. %s: up to %.2g s (%.0f%%)", index + 1, finding->title,
                      finding->saving, 100 * (finding->saving / advice->seconds));
    document_add(document, (struct document_block){BLOCK_HEADING, .text = title});
    if (finding->rank >= 0 && advice->run_count > 1)
        document_add_fact(document, "Ranks",
                          document_text(document, "%zu of %zu, and most in rank %d",
                                        finding->rank_count, advice->run_count, finding->rank));
    document_add_fact(document, "Seen",
                      document_need(document, notice_text(&document->arena, &finding->evidence)));
    if (finding->place)
        document_add_fact(document, "Where", function_words(document, finding->place));
    document_add_fact(document, "Next", finding->next);
}

void describe_advice(struct document *document, const struct cw_result *result)
{
    struct advice advice;
    document_check(document, advice_make(&document->arena, result, &advice));
    document_add_chapter(document, "Where the time went", CHAPTER_MAIN);
    describe_time(document, &advice);
    describe_hottest(document, &advice);
    document_add_chapter(document, "What to change", CHAPTER_MAIN);
    if (advice.finding_count)
        document_add_fact(document, "Found",
                          document_text(document, "%zu, with the time that %s could save",
                                        advice.finding_count,
                                        advice.finding_count > 1 ? "each" : "it"));
    else
        document_add_fact(document, "Found", "Nothing stands out.");
    for (size_t i = 0; i < advice.finding_count; i++)
        describe_finding(document, &advice, i);
    if (advice.unexamined)
        document_add_note(document, "note",
                          document_text(document, "Not examined: %s.", advice.unexamined), false);
}
