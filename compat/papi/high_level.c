#include "high_level.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components.h"
#include "support/text.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_end;
static struct chosen_events choice;

static pthread_mutex_t journals_lock = PTHREAD_MUTEX_INITIALIZER;
static struct journal *journals, **journals_end = &journals;
static _Thread_local struct journal *own, *before_fork;

static bool is_on(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && strcmp(value, "1") == 0;
}

static void tell_caveat(const char *name, const struct set_member *member)
{
    if (member->piece != NO_PIECE && member->first.value->note)
        fprintf(stderr, "PAPI-HL Warning: %s: %s\n", name, member->first.value->note);
}

static void choose(const char *list, bool tell_failures)
{
    struct event_selection trial = {.options = choice.options};
    char *text = strdup(list), *rest = text;
    for (char *name; text && (name = strtok_r(rest, ", \t", &rest));) {
        char *suffix = strrchr(name, '=');
        bool instant = suffix && strcmp(suffix, "=instant") == 0;
        if (instant || (suffix && strcmp(suffix, "=delta") == 0))
            *suffix = '\0';
        /* As in PAPI: these are all levels, such as a temperature. */
        instant |= text_starts_with(name, "nvml:::");
        int code;
        if (PAPI_event_name_to_code(name, &code) == PAPI_OK &&
            selection_add(&trial, code) == PAPI_OK) {
            tell_caveat(name, &trial.members[choice.count]);
            char known[PAPI_MAX_STR_LEN] = "";
            PAPI_event_code_to_name(code, known);
            SET_TEXT(choice.names[choice.count], *known ? known : name);
            choice.components[choice.count] =
                component_name((int)trial.members[choice.count].component);
            choice.codes[choice.count] = code;
            choice.instant[choice.count++] = instant;
        } else if (tell_failures) {
            fprintf(stderr, "PAPI-HL Warning: leaving out %s: %s\n", name, failure_text());
        }
    }
    free(text);
    selection_clear(&trial);
}

static void report(void)
{
    pthread_mutex_lock(&journals_lock);
    if (journals)
        report_write(&choice, journals);
    pthread_mutex_unlock(&journals_lock);
}

static void close_counters(void *journal)
{
    selection_clear(&((struct journal *)journal)->selection);
}

/* The parent reports its own passes. */
static void start_child(void)
{
    journals_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    before_fork = own ? own : before_fork;
    own = journals = NULL;
    journals_end = &journals;
}

static void initialise(void)
{
    PAPI_library_init(PAPI_VER_CURRENT);
    if (!(PAPI_is_initialized() & PAPI_THREAD_LEVEL_INITED))
        PAPI_thread_init(pthread_self);
    choice.options.is_multiplexed = is_on("PAPI_MULTIPLEX");
    const char *wanted = secure_getenv("PAPI_EVENTS");
    if (wanted)
        choose(wanted, true);
    if (!choice.count && !(wanted && strcmp(wanted, "NONE") == 0))
        choose("perf::TASK-CLOCK,PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_FP_OPS", is_on("PAPI_HL_VERBOSE"));
    report_set_aside_earlier();
    pthread_key_create(&thread_end, close_counters);
    pthread_atfork(NULL, NULL, start_child);
    atexit(report);
}

static int open_journal(void)
{
    pthread_once(&once, initialise);
    /* The site's PAPI takes the parent's sets to be running in this thread. */
    if (before_fork)
        borrowed_sets_clear(&before_fork->selection.borrowed);
    if (!(own = calloc(1, sizeof *own)))
        return fail(PAPI_ENOMEM);
    pthread_mutex_init(&own->lock, NULL);
    own->innermost = -1;
    own->selection.options = choice.options;
    pthread_setspecific(thread_end, own);
    pthread_mutex_lock(&journals_lock);
    *journals_end = own;
    journals_end = &own->next;
    pthread_mutex_unlock(&journals_lock);
    return PAPI_OK;
}

static int start_counters(struct event_selection *selection)
{
    int status = selection_fill(selection, choice.codes, choice.count);
    status = status < 0 ? status : selection_start(selection);
    if (status < 0)
        selection_clear(selection);
    return status;
}

static struct region_sample *new_sample(struct journal *journal)
{
    size_t size =
        sizeof(struct region_sample) + (SAMPLE_EVENTS + (size_t)choice.count) * sizeof(long long);
    struct region_sample *sample = arena_alloc(&journal->arena, 1, size);
    /* Touched now, so that its page fault is not counted when it is taken. */
    if (sample)
        explicit_bzero(sample, size);
    return sample;
}

static int take_sample(struct journal *journal, enum way_to_read way, struct region_sample *sample)
{
    sample->values[SAMPLE_CYCLES] = PAPI_get_real_cyc();
    sample->values[SAMPLE_NS] = PAPI_get_real_nsec();
    long long *events = sample->values + SAMPLE_EVENTS;
    int status = choice.count ? selection_read(&journal->selection, way, events) : PAPI_OK;
    sample->lost = status < 0;
    return status;
}

static int begin_pass(struct journal *journal, const char *name)
{
    if (choice.count && !journal->selection.count)
        TRY(start_counters(&journal->selection));
    struct region_pass pass = {.name = arena_strdup(&journal->arena, name),
                               .parent = journal->innermost,
                               .begin = new_sample(journal),
                               .end = new_sample(journal)};
    struct region_pass *slot =
        pass.name && pass.begin && pass.end
            ? ARENA_APPEND(&journal->arena, journal->passes, journal->pass_count)
            : NULL;
    if (!slot)
        return fail(PAPI_ENOMEM);
    pass.last = pass.begin;
    *slot = pass;
    journal->innermost = (int)journal->pass_count - 1;
    return take_sample(journal, READ_EARLY, pass.begin);
}

static struct region_pass *open_pass(const struct journal *journal, const char *name)
{
    for (int i = journal->innermost; i >= 0; i = journal->passes[i].parent)
        if (!journal->passes[i].ended && strcmp(journal->passes[i].name, name) == 0)
            return &journal->passes[i];
    return NULL;
}

static int read_pass(struct journal *journal, const char *name)
{
    struct region_pass *pass = open_pass(journal, name);
    struct region_sample *sample = pass ? new_sample(journal) : NULL;
    if (!sample)
        return fail(pass ? PAPI_ENOMEM : PAPI_EINVAL);
    pass->last = pass->last->next = sample;
    return take_sample(journal, READ_STRICTLY, sample);
}

static int end_pass(struct journal *journal, const char *name)
{
    struct region_pass *pass = open_pass(journal, name);
    if (!pass)
        return fail(PAPI_EINVAL);
    int status = take_sample(journal, READ_STRICTLY, pass->end);
    pass->ended = true;
    while (journal->innermost >= 0 && journal->passes[journal->innermost].ended)
        journal->innermost = journal->passes[journal->innermost].parent;
    return status;
}

static int note(int (*step)(struct journal *journal, const char *name), const char *name)
{
    if (!name || !own)
        return fail(name ? PAPI_EMISC : PAPI_EINVAL);
    pthread_mutex_lock(&own->lock);
    int status = step(own, name);
    pthread_mutex_unlock(&own->lock);
    return status;
}

int PAPI_hl_region_begin(const char *name)
{
    if (!own)
        TRY(open_journal());
    return note(begin_pass, name);
}

int PAPI_hl_read(const char *name)
{
    return note(read_pass, name);
}

int PAPI_hl_region_end(const char *name)
{
    return note(end_pass, name);
}

int PAPI_hl_stop(void)
{
    if (!own || !own->selection.count)
        return fail(PAPI_ENOEVNT);
    /* Passes that are open stay unfinished: later counters start from zero. */
    own->innermost = -1;
    selection_clear(&own->selection);
    return PAPI_OK;
}
