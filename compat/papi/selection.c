#include "selection.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "borrowed.h"
#include "components.h"
#include "presets.h"
#include "support/status.h"

static int member_of(int code, struct set_member *member)
{
    if (code_is_borrowed(code)) {
        int component = borrowed_event_component(code);
        *member = (struct set_member){code, NO_PIECE, .component = (enum component_index)component};
        return component;
    }
    const struct native_event *native = native_of(code);
    if (native) {
        *member = (struct set_member){
            code, .first = {.typed = native->typed, .line = native->facts.line},
            .component = native->component, .cpus = native->cpus, .factor = native->factor};
        return PAPI_OK;
    }
    const struct preset *preset = preset_of(code);
    const struct preset_recipe *recipe = preset ? preset_recipe(preset) : NULL;
    if (preset && !recipe)
        return fail_because(PAPI_ENOEVNT, "Corewise has no quantity for %s on any CPU",
                            preset->name);
    if (!recipe)
        return fail(code & (PAPI_PRESET_MASK | PAPI_NATIVE_MASK) ? PAPI_ENOEVNT : PAPI_EINVAL);
    *member = (struct set_member){code, .sign = recipe->sign,
                                  .first = {.typed = recipe->first, .line = recipe->first},
                                  .second = {.typed = recipe->second, .line = recipe->second}};
    return PAPI_OK;
}

static bool is_polled(const struct event_selection *selection)
{
    for (int i = 0; i < selection->count; i++)
        if (selection->members[i].overflow.is_polled)
            return true;
    return false;
}

/* The timer for polling stands behind the members, as one more. Gives how many there are then. */
static int add_timer(struct event_selection *selection)
{
    if (!is_polled(selection))
        return selection->count;
    selection->members[selection->count] =
        (struct set_member){.first = {.typed = "software/config=1,name=poll/u", .line = "poll"},
                            .overflow.threshold = selection->poll_ns};
    return selection->count + 1;
}

static bool lists_are_equal(struct cpu_list a, struct cpu_list b)
{
    return a.count == b.count && a.cpus == b.cpus;
}

static void divide(struct event_selection *selection, int count)
{
    selection->piece_count = 0;
    for (struct set_member *member = selection->members; count--; member++) {
        if (member->piece == NO_PIECE)
            continue;
        const struct set_member *like = selection->members;
        while (like->piece == NO_PIECE || !lists_are_equal(like->cpus, member->cpus))
            like++;
        member->piece = like < member ? like->piece : selection->piece_count++;
        selection->pieces[member->piece] = NULL;
    }
}

/* The names of a piece, each once. NULL when memory runs out. */
static char *list_names(const struct set_member *members, int count, int piece)
{
    const char *listed[2 * (MOST_MEMBERS + 1)];
    size_t listed_count = 0, size;
    char *text;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    for (int i = 0; i < 2 * count; i++) {
        const char *next = i % 2 ? members[i / 2].second.typed : members[i / 2].first.typed;
        bool wanted = next && members[i / 2].piece == piece;
        for (size_t j = 0; wanted && j < listed_count; j++)
            wanted = strcmp(listed[j], next) != 0;
        if (!wanted)
            continue;
        fprintf(stream, "%s%s", listed_count ? "," : "", next);
        listed[listed_count++] = next;
    }
    fclose(stream);
    return text;
}

/* A quantity's line follows the events, one of which may have its name. */
static int find_value(const struct cw_table *table, struct operand *operand)
{
    const struct cw_table_info *info = cw_table_describe(table);
    for (operand->index = info->event_count + info->metric_count; operand->index--;) {
        operand->value = cw_table_value(table, operand->index, CW_TOTAL);
        if (strcmp(operand->value->name, operand->line) == 0)
            return PAPI_OK;
    }
    return fail(PAPI_ECNFLCT);
}

static int aim(const struct counting_options *options, const struct set_member *first,
               struct event_set_request *request)
{
    request->flags = CW_COUNT_STRICT | (options->is_multiplexed ? CW_COUNT_MULTIPLEX : 0) |
                     (options->domain & PAPI_DOM_KERNEL ? CW_COUNT_KERNEL : 0);
    request->without_user = options->domain && !(options->domain & PAPI_DOM_USER);
    request->task = options->attached         ? options->attached
                    : options->is_system_wide ? ALL_TASKS
                                              : CALLING_THREAD;
    request->inherit = options->inherits;
    request->cpus = first->cpus.count ? first->cpus : options->cpu;
    request->for_any_thread = true;
    return request->task == ALL_TASKS && !request->cpus.count
               ? cpu_list_of((unsigned)sched_getcpu(), &request->cpus)
               : PAPI_OK;
}

/* `home` is where the draft will lie when its counters overflow. */
static int open_piece(struct event_selection *draft, int count, int piece,
                      struct event_selection *home)
{
    struct overflow_period periods[MOST_MEMBERS + 1];
    struct event_set_request request = {.overflows = {periods, 0, draft->on_overflow, home}};
    const struct set_member *first = NULL;
    for (int i = count; i--;) {
        const struct set_member *member = &draft->members[i];
        first = member->piece == piece ? member : first;
        if (member->piece == piece && member->overflow.threshold && !member->overflow.is_polled)
            periods[request.overflows.period_count++] =
                (struct overflow_period){member->first.line, (uint64_t)member->overflow.threshold,
                                         i < draft->count ? i : POLL_TAG};
    }
    TRY(aim(&draft->options, first ? first : draft->members, &request));
    if (request.overflows.period_count &&
        (request.task || request.inherit || draft->options.cpu.count))
        return fail_because(PAPI_EINVAL, "only a set of the calling thread alone can overflow");
    char *names = list_names(draft->members, count, piece);
    if (!(request.events = names))
        return fail(PAPI_ENOMEM);
    int status = engine->open(&request, &draft->pieces[piece]);
    free(names);
    return status < 0 ? fail_with(status) : PAPI_OK;
}

int selection_check_borrowing(const struct event_selection *selection)
{
    const struct counting_options *options = &selection->options;
    bool has_own = false, borrows = false, overflows = false;
    for (int i = 0; i < selection->count; i++) {
        has_own |= selection->members[i].piece != NO_PIECE;
        borrows |= selection->members[i].piece == NO_PIECE;
        overflows |= selection->members[i].overflow.threshold != 0;
    }
    if (!borrows)
        return PAPI_OK;
    /* Either library's signal might come in the middle of the other's work on the set. */
    if (has_own && overflows)
        return fail_because(PAPI_ECMP, "a set that overflows cannot mix Corewise's events with "
                                       "those of the site's PAPI");
    return options->attached || options->inherits || options->cpu.count
               ? fail_because(PAPI_ECMP, "a set with events of the site's PAPI can be neither "
                                         "attached nor inherited")
               : PAPI_OK;
}

static int open_pieces(struct event_selection *draft, struct event_selection *home)
{
    const struct cw_table *tables[MOST_MEMBERS + 1] = {0};
    int count = add_timer(draft);
    divide(draft, count);
    TRY(selection_check_borrowing(draft));
    for (int piece = 0; piece < draft->piece_count; piece++) {
        TRY(open_piece(draft, count, piece, home));
        cw_counters_read(draft->pieces[piece], &tables[piece]);
    }
    int64_t unused[PLAIN_ROOM];
    draft->is_plain = draft->piece_count == 1 && engine->read_plain(*draft->pieces, false, unused);
    for (struct set_member *member = draft->members; member < draft->members + draft->count;
         member++) {
        member->offset = member->overflow.polled_at = 0;
        if (member->piece == NO_PIECE)
            continue;
        TRY(find_value(tables[member->piece], &member->first));
        if (member->sign)
            TRY(find_value(tables[member->piece], &member->second));
    }
    return PAPI_OK;
}

static void close_pieces(struct event_selection *selection)
{
    selection->is_plain = false;
    while (selection->piece_count)
        cw_counters_close(selection->pieces[--selection->piece_count]);
}

int selection_replace(struct event_selection *selection, struct event_selection *draft)
{
    int status = open_pieces(draft, selection);
    close_pieces(status < 0 ? draft : selection);
    if (status == PAPI_OK)
        *selection = *draft;
    return status;
}

int selection_index(const struct event_selection *selection, int code)
{
    for (int i = 0; i < selection->count; i++)
        if (selection->members[i].code == code)
            return i;
    return -1;
}

/* An event of ours gets its counter only when the selection is next opened. */
static int append(struct event_selection *selection, int code)
{
    if (selection_index(selection, code) >= 0)
        return fail(PAPI_ECNFLCT);
    if (selection->count == MOST_MEMBERS)
        return fail(PAPI_ECOUNT);
    struct set_member *member = &selection->members[selection->count++];
    TRY(member_of(code, member));
    TRY(component_check(member->component));
    if (member->piece != NO_PIECE)
        return PAPI_OK;
    TRY(selection_check_borrowing(selection));
    return borrowed_sets_add(&selection->borrowed, code, (int)member->component);
}

int selection_add(struct event_selection *selection, int code)
{
    struct event_selection draft = *selection;
    TRY(append(&draft, code));
    if (!code_is_borrowed(code))
        return selection_replace(selection, &draft);
    *selection = draft;
    return PAPI_OK;
}

int selection_remove(struct event_selection *selection, int code)
{
    int index = selection_index(selection, code);
    if (index < 0)
        return fail(PAPI_EINVAL);
    if (code_is_borrowed(code) && !site_is_ready())
        return fail(PAPI_ECMP);
    struct event_selection draft = *selection;
    memmove(&draft.members[index], &draft.members[index + 1],
            (size_t)(--draft.count - index) * sizeof *draft.members);
    TRY(selection_replace(selection, &draft));
    return code_is_borrowed(code) ? borrowed_sets_remove(&selection->borrowed, code) : PAPI_OK;
}

static int reopen(struct event_selection *selection)
{
    struct event_selection draft = *selection;
    return selection_replace(selection, &draft);
}

int selection_fill(struct event_selection *selection, const int *codes, int count)
{
    for (int i = 0; i < count; i++)
        TRY(append(selection, codes[i]));
    return reopen(selection);
}

void selection_clear(struct event_selection *selection)
{
    close_pieces(selection);
    borrowed_sets_clear(&selection->borrowed);
    selection->count = 0;
}

int selection_try(const struct counting_options *options, int code)
{
    struct event_selection trial = {.options = *options};
    int status = engine ? selection_add(&trial, code) : fail(PAPI_ECMP);
    selection_clear(&trial);
    return status;
}

/* Gives libcorewise's error. */
static int for_each_piece(struct event_selection *selection, int (*call)(struct cw_counters *set))
{
    for (int piece = 0; piece < selection->piece_count; piece++)
        TRY(call(selection->pieces[piece]));
    return 0;
}

/*
 * A profiler's handler may read the set at any moment, which would overwrite the reading that is
 * being worked on. Gives the mask as it was. Faults stay open: a runtime may handle its own.
 */
static sigset_t hold_signals(void)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t all, before;
    sigfillset(&all);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static int for_each_piece_undisturbed(struct event_selection *selection,
                                      int (*call)(struct cw_counters *set))
{
    sigset_t before = hold_signals();
    int status = for_each_piece(selection, call);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

/* The kernel alone switches a plain set, and the work of holding signals would be counted. */
static int switch_pieces(struct event_selection *selection, int (*call)(struct cw_counters *set))
{
    return selection->is_plain ? for_each_piece(selection, call)
                               : for_each_piece_undisturbed(selection, call);
}

static int reset_pieces(struct event_selection *selection)
{
    int64_t unused[PLAIN_ROOM];
    if (!selection->is_plain || !engine->read_plain(*selection->pieces, true, unused))
        TRY(for_each_piece_undisturbed(selection, cw_counters_reset));
    for (int i = 0; i < selection->count; i++)
        selection->members[i].offset = selection->members[i].overflow.polled_at = 0;
    return 0;
}

int selection_start(struct event_selection *selection)
{
    if (reset_pieces(selection) < 0)
        TRY(reopen(selection));
    /* Ours start last and stop first, so that they count less of the site's work. */
    TRY(borrowed_sets_start(&selection->borrowed));
    int status = switch_pieces(selection, cw_counters_start);
    if (status >= 0)
        return PAPI_OK;
    borrowed_sets_stop(&selection->borrowed);
    return fail_with(status);
}

int selection_stop(struct event_selection *selection)
{
    int status = switch_pieces(selection, cw_counters_stop);
    return status < 0 ? fail_with(status) : borrowed_sets_stop(&selection->borrowed);
}

int selection_reset(struct event_selection *selection)
{
    /* A lap keeps how far each member is from its next overflow. */
    if (is_polled(selection))
        return selection_read(selection, READ_ADDING, (long long[MOST_MEMBERS]){0});
    TRY(borrowed_sets_reset(&selection->borrowed));
    int status = reset_pieces(selection);
    return status < 0 ? fail_with(status) : PAPI_OK;
}

/* Without stdio, which an overflow's handler may have interrupted. */
static void warn_once(struct operand *operand, const char *what, const char *cause)
{
    const char *texts[] = {"PAPI Warning: ", operand->value->name, what, cause, "\n"};
    struct iovec pieces[LENGTH(texts)];
    for (size_t i = 0; i < LENGTH(texts); i++)
        pieces[i] = (struct iovec){(char *)texts[i], strlen(texts[i])};
    if (!operand->has_warned)
        operand->has_warned = writev(STDERR_FILENO, pieces, LENGTH(pieces)) > 0;
}

/*
 * PAPI's values have no status. The call fails for one that is missing, or scaled although the
 * program did not ask for multiplexing. One that is partial is handed over with one warning.
 */
static long long whole_number(const struct event_selection *selection, double factor,
                              struct operand *operand, int *status)
{
    const struct cw_value *value = operand->value;
    bool is_partial = value->status == CW_STATUS_PARTIAL;
    bool is_scaled = value->status == CW_STATUS_SCALED || (is_partial && value->coverage < 1);
    if (!status_has_number(value->status) || (is_scaled && !selection->options.is_multiplexed))
        *status =
            fail_because(PAPI_ECLOST, "%s: %s", value->name,
                         is_scaled || !value->note ? PAPI_strerror(PAPI_ECLOST) : value->note);
    if (is_partial && value->note)
        warn_once(operand, " is partial: ", value->note);
    if ((value->count && !factor) || isnan(value->number))
        return (long long)value->count;
    return (long long)(value->number * (factor ? factor : 1) + 0.5);
}

/* Gives whether the member reads as 0, as READ_EARLY lets it. */
static bool excuse(const struct event_selection *selection, struct set_member *member)
{
    struct operand *missing = member->sign && status_has_number(member->first.value->status)
                                  ? &member->second
                                  : &member->first;
    if (!selection->options.is_multiplexed || missing->value->status != CW_STATUS_NOT_COUNTED ||
        !engine->awaits_turns(selection->pieces[member->piece]))
        return false;
    warn_once(missing, " reads as 0: ", "its set has run too briefly for it to get a turn");
    return true;
}

static void hand_over(struct set_member *member, long long value, bool adding, long long *result)
{
    *result = (adding ? *result : 0) + value + member->offset;
    if (adding) {
        member->offset = 0;
        member->overflow.polled_at -= value;
    }
}

static int deliver_tables(struct event_selection *selection, enum way_to_read way,
                          long long *values)
{
    bool adding = way == READ_ADDING;
    int status = PAPI_OK;
    for (int piece = 0; piece < selection->piece_count; piece++) {
        const struct cw_table *table; /* the operands point into it */
        status = (adding ? cw_counters_lap : cw_counters_read)(selection->pieces[piece], &table);
        if (status < 0)
            return fail_with(status);
    }
    long long borrowed[MOST_MEMBERS];
    TRY(borrowed_sets_read(&selection->borrowed, adding, borrowed));
    for (int i = 0, next_borrowed = 0; i < selection->count; i++) {
        struct set_member *member = &selection->members[i];
        long long value = 0;
        if (member->piece == NO_PIECE) {
            value = borrowed[next_borrowed++];
        } else if (way != READ_EARLY || !excuse(selection, member)) {
            value = whole_number(selection, member->factor, &member->first, &status);
            if (member->sign)
                value += member->sign * whole_number(selection, 0, &member->second, &status);
        }
        hand_over(member, value, adding, &values[i]);
    }
    return status;
}

/* Not inlined, so that the usual reading keeps its small frame. */
__attribute__((noinline)) static int read_tables(struct event_selection *selection,
                                                 enum way_to_read way, long long *values)
{
    sigset_t before = hold_signals();
    int status = deliver_tables(selection, way, values);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

HOT int selection_read(struct event_selection *selection, enum way_to_read way, long long *values)
{
    bool adding = way == READ_ADDING;
    int64_t lines[PLAIN_ROOM];
    if (!selection->is_plain || selection->borrowed.count ||
        !engine->read_plain(*selection->pieces, adding, lines))
        return read_tables(selection, way, values);
    for (int i = 0; i < selection->count; i++) {
        struct set_member *member = &selection->members[i];
        hand_over(member, lines[member->first.index] + member->sign * lines[member->second.index],
                  adding, &values[i]);
    }
    return PAPI_OK;
}
