/* Reads the documents of a stored result or timeline, and their runs one at a time. */
#include <sys/mman.h>
#include <unistd.h>

#include "results/store.h"
#include "results/store_reader.h"

const char *const common_member_names[] = {
    [COMMON_GROUPS] = "groups", [COMMON_MACHINE] = "machine", [COMMON_COMMAND] = "command"};

static void copy_common_member(enum common_member member, struct run *run, const struct run *from)
{
    if (member == COMMON_MACHINE) {
        run->machine = from->machine;
    } else if (member == COMMON_COMMAND) {
        run->command = from->command;
    } else {
        run->groups = from->groups;
        run->group_count = from->group_count;
    }
}

static const struct run *find_known(struct result_reader *reader, enum common_member member)
{
    struct json_scan *scan = &reader->scan;
    for (const struct known_member *known = reader->known[member];
         known < reader->known[member] + MOST_KNOWN && known->run; known++) {
        if (known->size <= (size_t)(scan->end - scan->at) &&
            memcmp(known->text, scan->at, known->size) == 0) {
            scan->at += known->size;
            return known->run;
        }
    }
    return NULL;
}

/* Parses a member that no earlier run had, and remembers it in place of the oldest. */
static int learn(struct result_reader *reader, enum common_member member, const struct run **owner)
{
    const char *text = reader->scan.at;
    struct run *run = ARENA_NEW(reader->arena, struct run, 1);
    if (!run)
        return error_no_memory();
    json_t *json;
    TRY(json_scan_tree(&reader->scan, &json));
    int outcome = read_common_member(reader, member, json, run);
    json_decref(json);
    TRY(outcome);
    size_t size = (size_t)(reader->scan.at - text);
    if (!(text = pool_share(&reader->pool, text, size)))
        return error_no_memory();
    reader->known[member][reader->known_count[member]++ % MOST_KNOWN] =
        (struct known_member){text, size, *owner = run};
    return 0;
}

static int read_or_share(struct result_reader *reader, enum common_member member, struct run *run)
{
    const struct run *owner = reader->previous;
    struct json_word word;
    if (json_scan_peek(&reader->scan) == '"') {
        TRY(json_scan_word(&reader->scan, "a run", &word));
        if (!word_is(word, SAME_AS_BEFORE) || !owner)
            return error_set(EINVAL, "a run's \"%s\" is malformed", common_member_names[member]);
    } else if (!(owner = find_known(reader, member))) {
        TRY(learn(reader, member, &owner));
    }
    copy_common_member(member, run, owner);
    return 0;
}

static int read_sections(struct result_reader *reader, struct run *run)
{
    int more;
    TRY(json_scan_open(&reader->scan, '[', "the list of sections"));
    while ((more = json_scan_item(&reader->scan)) > 0)
        TRY(read_section(reader, run));
    return more;
}

static int add_to_head(struct json_scan *scan, json_t *head, struct json_word key)
{
    json_t *member;
    const char *name = arena_strndup(scan->scratch, key.text, key.length);
    TRY(name ? json_scan_tree(scan, &member) : error_no_memory());
    return json_object_set_new_nocheck(head, name, member) < 0 ? error_no_memory() : 0;
}

static int read_run_members(struct result_reader *reader, struct run *run, json_t *head)
{
    struct json_scan *scan = &reader->scan;
    bool has[COMMON_MEMBERS] = {0}, has_sections = false;
    const char *early_sections = NULL; /* they cannot be read before the groups */
    struct json_word key;
    int more;
    TRY(json_scan_open(scan, '{', "a run"));
    while ((more = json_scan_member(scan, &key)) > 0) {
        enum common_member member = 0;
        while (member < COMMON_MEMBERS && !word_is(key, common_member_names[member]))
            member++;
        if (member < COMMON_MEMBERS) {
            TRY(has[member] ? malformed("a run") : read_or_share(reader, member, run));
            has[member] = true;
        } else if (word_is(key, "sections")) {
            if (has_sections)
                return error_set(EINVAL, "a run is malformed: it has \"sections\" twice");
            early_sections = has[COMMON_GROUPS] ? NULL : scan->at;
            TRY(early_sections ? json_scan_skip(scan) : read_sections(reader, run));
            has_sections = true;
        } else {
            TRY(word_is(key, "roofline") ? json_scan_skip(scan) : add_to_head(scan, head, key));
        }
    }
    TRY(more);
    for (enum common_member member = 0; member < COMMON_MEMBERS; member++)
        if (!has[member])
            return error_set(EINVAL, "a run is malformed: it lacks \"%s\"",
                             common_member_names[member]);
    if (!has_sections)
        return error_set(EINVAL, "a run is malformed: it lacks \"sections\"");
    const char *end = scan->at;
    if (early_sections) {
        scan->at = early_sections;
        TRY(read_sections(reader, run));
        scan->at = end;
    }
    return read_run_head(reader, head, run);
}

static int read_run(struct result_reader *reader, struct run **run)
{
    json_t *head = json_object();
    *run = ARENA_NEW(reader->arena, struct run, 1);
    int outcome = head && *run ? read_run_members(reader, *run, head) : error_no_memory();
    json_decref(head);
    reader->previous = *run;
    return outcome;
}

/* So that a file takes no more memory than its largest run. */
static void unmap_up_to(struct result_reader *reader, const char *end)
{
    size_t size = reader->mapped && end > reader->mapped ? (size_t)(end - reader->mapped) : 0;
    size -= size % (size_t)sysconf(_SC_PAGESIZE);
    if (size && madvise((void *)reader->mapped, size, MADV_DONTNEED) == 0)
        reader->mapped += size;
}

/* Adds a run that is complete to the result. Its text lies from `start` to `end`. */
static int settle(struct result_reader *reader, struct run *run, const char *start, const char *end)
{
    if (reader->source && run->rank >= 0 && run->rank_count != 1) {
        struct run_source source = *reader->source;
        source.offset = (size_t)(start - reader->text);
        source.size = (size_t)(end - start);
        source.is_timeline = run == reader->open_timeline;
        TRY(run_pack(&reader->pool, reader->scan.scratch, run, &source));
        arena_release(&reader->unsettled.arena);
    } else {
        arena_adopt(reader->arena, &reader->unsettled.arena);
    }
    arena_release(reader->scan.scratch);
    unmap_up_to(reader, end);
    reader->open_timeline = NULL;
    return ARENA_PUSH(reader->arena, reader->result->runs, reader->result->run_count, run);
}

/* What a killed `measure -t` left is still worth reading. */
static int close_cut_timeline(struct result_reader *reader, const char *end)
{
    struct run *run = reader->open_timeline;
    run->is_cut = true;
    if (run->section_count)
        run->seconds = run->sections[run->section_count - 1].end_time;
    const struct notice cut = {NOTICE_TIMELINE_CUT, true,
                               .pattern = "The timeline is cut short, so it has no totals."};
    TRY(run_add_notice(reader->result, run, &cut));
    return settle(reader, run, reader->timeline_text, end);
}

/* A timeline's last line describes the run again, and the intervals so far become its own. */
static int end_timeline(struct result_reader *reader, struct run *ended)
{
    struct run *started = reader->open_timeline;
    if (!started)
        return error_set(EINVAL, "a timeline ends that never started");
    if (ended->group_count != started->group_count)
        return malformed("the timeline's end");
    for (size_t i = 0; i < ended->group_count; i++)
        if (ended->groups[i].event_count != started->groups[i].event_count)
            return malformed("the timeline's end");
    for (size_t i = 0; i < ended->section_count; i++)
        TRY(ARENA_PUSH(&reader->unsettled.arena, started->sections, started->section_count,
                       ended->sections[i]));
    ended->sections = started->sections;
    ended->section_count = started->section_count;
    return settle(reader, reader->open_timeline = ended, reader->timeline_text, reader->scan.at);
}

/* What a document says of itself, and the run that was read last, which waits to be settled. */
struct stored_document {
    const char *text;
    bool is_result;
    uint64_t version;
    enum { NO_TIMELINE, TIMELINE_START, TIMELINE_END } stage;
    struct run *run;
    const char *run_text, *run_end;
};

static int check_version(const struct stored_document *document)
{
    if (!document->is_result)
        return error_set(EINVAL, "it is not a stored result; `measure -o FILE.json` writes those");
    if (document->version > RESULT_DENSE_VERSION)
        return error_set(ENOTSUP,
                         "it has format version %llu, and this Corewise reads up to %d; "
                         "use a newer release",
                         (unsigned long long)document->version, RESULT_DENSE_VERSION);
    return document->version ? 0 : malformed("the result's version");
}

static int read_runs(struct result_reader *reader, struct stored_document *document)
{
    struct json_scan *scan = &reader->scan;
    int more;
    TRY(check_version(document));
    if (reader->open_timeline && document->stage != TIMELINE_END)
        TRY(close_cut_timeline(reader, document->text));
    reader->previous = NULL;
    TRY(json_scan_open(scan, '[', "the list of runs"));
    while ((more = json_scan_item(scan)) > 0) {
        if (document->run && document->stage)
            return malformed("a timeline");
        if (document->run)
            TRY(settle(reader, document->run, document->run_text, document->run_end));
        document->run_text = scan->at;
        TRY(read_run(reader, &document->run));
        document->run_end = scan->at;
    }
    return more;
}

static int read_label(struct json_scan *scan, struct json_word key,
                      struct stored_document *document)
{
    struct json_word word;
    if (word_is(key, "version") && json_scan_peek(scan) >= '0' && json_scan_peek(scan) <= '9') {
        double version;
        TRY(json_scan_number(scan, "the result's version", &version));
        document->version = version < UINT32_MAX ? (uint64_t)version : UINT32_MAX;
        return 0;
    }
    if (json_scan_peek(scan) != '"')
        return json_scan_skip(scan);
    TRY(json_scan_word(scan, "the result", &word));
    if (word_is(key, "format"))
        document->is_result = word_is(word, RESULT_FORMAT_NAME);
    if (word_is(key, "timeline"))
        document->stage = word_is(word, "end") ? TIMELINE_END : TIMELINE_START;
    return 0;
}

/* A line of a timeline is a section, unless it names the format. */
static int read_document(struct result_reader *reader)
{
    struct json_scan *scan = &reader->scan;
    bool is_object = json_scan_peek(scan) == '{';
    struct stored_document document = {.text = scan->at};
    const char *early_runs = NULL; /* they are read once it is clear what they are */
    struct json_word key;
    int more = 0;
    TRY(is_object ? json_scan_open(scan, '{', "the result") : json_scan_skip(scan));
    while (is_object && (more = json_scan_member(scan, &key)) > 0) {
        if (!word_is(key, "runs")) {
            TRY(read_label(scan, key, &document));
        } else if (document.is_result && document.version && !reader->open_timeline) {
            TRY(read_runs(reader, &document));
        } else {
            early_runs = scan->at;
            TRY(json_scan_skip(scan));
        }
    }
    TRY(more);
    const char *end = scan->at;
    if (reader->open_timeline && !document.is_result) {
        scan->at = document.text;
        TRY(read_section(reader, reader->open_timeline));
        arena_release(scan->scratch);
        return 0;
    }
    TRY(check_version(&document));
    if (early_runs) {
        scan->at = early_runs;
        TRY(read_runs(reader, &document));
        scan->at = end;
    }
    if (!document.run)
        return error_set(EINVAL, "it holds no run");
    if (document.stage == TIMELINE_END)
        return end_timeline(reader, document.run);
    if (document.stage == NO_TIMELINE)
        return settle(reader, document.run, document.run_text, document.run_end);
    reader->open_timeline = document.run;
    reader->timeline_text = document.text;
    return 0;
}

static int read_documents(struct result_reader *reader)
{
    struct json_scan *scan = &reader->scan;
    if (scan->at == scan->end)
        return error_set(EINVAL, "it is empty");
    if (scan->end - scan->at >= 3 && memcmp(scan->at, "\xEF\xBB\xBF", 3) == 0)
        scan->at += 3;
    do {
        int outcome = read_document(reader);
        bool is_cut = scan->is_broken && scan->at == scan->end;
        if (is_cut && reader->open_timeline)
            break;
        if (is_cut)
            return error_set(EINVAL, "it is cut short");
        if (scan->is_broken)
            return error_prefix(outcome, "it is not a stored result, which is JSON: byte %td",
                                scan->at - reader->text + 1);
        TRY(outcome);
    } while (json_scan_peek(scan) || scan->at < scan->end);
    return reader->open_timeline ? close_cut_timeline(reader, scan->end) : 0;
}

void reader_start(struct result_reader *reader, struct cw_result *result)
{
    *reader = (struct result_reader){result, &result->arena, .pool.arena = &result->arena};
}

static void open_text(struct result_reader *reader, struct arena *scratch, const char *bytes,
                      size_t size)
{
    reader->scan = (struct json_scan){reader->text = bytes, bytes + size, .scratch = scratch};
    reader->counts_left = size * MOST_COUNTS_PER_BYTE;
    reader->open_timeline = NULL;
}

int reader_read(struct result_reader *reader, const char *bytes, size_t size)
{
    struct arena scratch = {0};
    size_t run_count = reader->result->run_count;
    open_text(reader, &scratch, bytes, size);
    int outcome = read_documents(reader);
    if (outcome < 0)
        reader->result->run_count = run_count;
    arena_release(&reader->unsettled.arena);
    arena_release(&scratch);
    reader->scan.scratch = NULL;
    return outcome;
}

int reader_read_run(struct result_reader *reader, const char *bytes, size_t size,
                    const struct run *known, struct run **run)
{
    open_text(reader, reader->arena, bytes, size);
    reader->counts_left = SIZE_MAX;
    reader->previous = known;
    int outcome = read_run(reader, run);
    arena_adopt(reader->arena, &reader->unsettled.arena);
    return outcome;
}

int result_read_json(struct cw_result *result, const char *bytes, size_t size)
{
    struct result_reader reader;
    reader_start(&reader, result);
    return reader_read(&reader, bytes, size);
}
