#include "report.h"

#include "notes.h"
#include "support/json.h"

enum { INFO_WIDTH = 3 };

struct report_content {
    const struct likwid_report *report;
    const struct run *first;
    const struct topic **topics;
    size_t topic_count;
};

static size_t group_number(const struct topic *topic)
{
    return topic->rank_sections[0].section->group + 1;
}

/* A second list of events is "Custom-2" to us, but LIKWID calls them all the same. */
static const char *group_title(const struct topic *topic)
{
    const struct rank_section *rank_section = topic->rank_sections;
    return rank_section->run->groups[rank_section->section->group].is_event_list ? EVENT_LIST_NAME
                                                                                 : topic->group;
}

static struct block info_of(const struct report_content *document)
{
    struct block info = {0};
    block_add_fact(&info, "CPU name:", document->report->facts.name);
    block_add_fact(&info, "CPU type:", document->report->facts.type);
    block_add_fact(&info, "CPU clock:", clock_phrase(document->first->nominal_hz, 9));
    return info;
}

static void write_text(FILE *stream, const struct topic *topic, const struct likwid_tables *tables)
{
    if (topic->region)
        fprintf(stream, "Region %s, ", topic->region);
    fprintf(stream, "Group %zu: %s\n", group_number(topic), group_title(topic));
    if (tables->region_info.row_count)
        block_write_box(stream, &tables->region_info);
    for (size_t i = 0; i < TABLE_KINDS; i++)
        if (tables->of[i].row_count)
            block_write_box(stream, &tables->of[i]);
}

static void write_csv(FILE *stream, const struct report_content *document,
                      const struct topic *topic, const struct likwid_tables *tables)
{
    if (!document->report->style.by_rank) {
        struct block info = info_of(document);
        fputs("STRUCT,Info,3\n", stream);
        block_write_csv(stream, &info, INFO_WIDTH);
    }
    size_t width = blocks_width(tables->of, TABLE_KINDS);
    for (const struct block *table = tables->of; table < tables->of + TABLE_KINDS; table++) {
        if (!table->row_count)
            continue;
        struct texts head = {0};
        texts_add(&head, "TABLE");
        if (topic->region)
            texts_add(&head, PHRASE("Region %s", topic->region));
        texts_add(&head, PHRASE("Group %zu %s", group_number(topic), table->title));
        texts_add(&head, group_title(topic));
        texts_add(&head, PHRASE("%zu", table->row_count - 1));
        row_write_csv(stream, &head, width);
        if (table == &tables->of[RAW])
            block_write_csv(stream, &tables->region_info, width);
        block_write_csv(stream, table, width);
    }
}

static void add_table(json_t *parent, const struct block *table, enum table_kind kind)
{
    bool of_events = kind == RAW || kind == RAW_STAT;
    for (size_t i = 1; i < table->row_count; i++) {
        const struct texts *row = &table->rows[i];
        json_t *lines = member_object(parent, table->title);
        const char *key = row->items[of_events];
        json_t *line = member_object(
            lines, json_object_get(lines, key) ? PHRASE("%s:%s", row->items[0], key) : key);
        if (of_events)
            json_object_set_new(line, "Event", json_string(row->items[0]));
        if (kind == RAW || kind == METRIC)
            json_object_set_new(line, "Values", cells_to_json(row, 1 + of_events));
        else
            for (size_t j = 1 + of_events; j < row->count; j++)
                json_object_set_new(line, table->rows->items[j], cell_to_json(row->items[j]));
    }
}

/* A second list of events is keyed "Custom-2", since a JSON key cannot repeat. */
static void add_topic(json_t *root, const struct topic *topic, const struct likwid_tables *tables)
{
    json_t *parent = member_object(member_object(root, topic->group),
                                   topic->region ? topic->region : topic->group);
    struct block info = tables->region_info;
    info.title = "Region Info";
    add_table(parent, &info, METRIC);
    for (enum table_kind kind = 0; kind < TABLE_KINDS; kind++)
        add_table(parent, &tables->of[kind], kind);
}

static json_t *start_json(const struct report_content *document)
{
    json_t *root = allocated(json_object());
    json_t *facts = member_object(root, "Info");
    struct block info = info_of(document);
    for (size_t i = 0; i < info.row_count; i++)
        json_object_set_new(facts, info.rows[i].items[0], cell_to_json(info.rows[i].items[1]));
    const struct cpu_list *cpus = &document->first->cpus;
    json_object_set_new(facts, "CPU list", numbers_to_json(cpus->cpus, cpus->count));
    return root;
}

static int write_document(FILE *stream, enum output_format format, const void *context)
{
    const struct report_content *document = context;
    json_t *root = format == FORMAT_JSON ? start_json(document) : NULL;
    for (size_t i = 0; i < document->topic_count; i++) {
        const struct topic *topic = document->topics[i];
        struct likwid_tables tables = tables_of_topic(topic, &document->report->style);
        if (root)
            add_topic(root, topic, &tables);
        else if (format == FORMAT_CSV)
            write_csv(stream, document, topic, &tables);
        else
            write_text(stream, topic, &tables);
    }
    return root ? write_json(stream, root) : 0;
}

static void tell_notes(const struct report_content *document)
{
    struct footnotes notes = {0};
    for (size_t i = 0; i < document->first->notice_count; i++)
        if (document->first->notices[i].is_warning)
            say_note("%s", translated(notice_text(&lasting, &document->first->notices[i])));
    for (size_t i = 0; i < document->topic_count; i++)
        for (size_t j = 0; j < document->topics[i]->rank_section_count; j++)
            notes_gather(&notes, &document->topics[i]->rank_sections[j]);
    notes_tell(stderr, &notes);
}

bool report_deliver(const void *context, const struct cw_result *result)
{
    const struct likwid_report *report = context;
    struct job job;
    or_die(job_gather(&lasting, result->runs, result->run_count, &job));
    struct report_content document = {report, .first = job.runs[0]};
    for (size_t i = 0; i < job.topic_count; i++)
        if (!job.topics[i].is_interval && (job.topics[i].region != NULL) == report->regions)
            *APPEND(document.topics, document.topic_count) = &job.topics[i];
    tell_notes(&document);
    if (report->regions && !document.topic_count)
        say_error("the program marked no region; was it built with -DLIKWID_PERFMON?");
    return tool_deliver(&report->output, write_document, &document);
}
