#include <string.h>

#include "cli/message.h"
#include "html/markup.h"
#include "html/page.h"
#include "html/parts.h"
#include "launch/audit.h"
#include "roofline/chart.h"
#include "roofline/tables.h"
#include "support/text.h"
#include "view/remarks.h"
#include "view/run_view.h"
#include "view/words.h"

void page_facts(struct page *page, const struct run *run)
{
    struct arena *arena = &page->arena;
    FILE *stream = page->stream;
    fputs("<dl>\n", stream);
    html_fact(stream, "Command", run->command ? text_shell_line(arena, run->command) : NULL);
    html_fact(stream, "Host", format_text(arena, "%s: %s", run->host, machine_words(arena, run)));
    html_fact(stream, "Started", run->started);
    html_fact(stream, "CPUs", cpus_words(arena, run));
    if (run->counted)
        html_fact(
            stream, "Counted",
            format_text(arena, "%s, for %s s", run->counted, number_words(arena, run->seconds)));
    html_fact(stream, "Ended", run->command ? ending_words(arena, run) : NULL);
    fputs("</dl>\n", stream);
}

void page_notices(struct page *page, struct run *const *runs, size_t count)
{
    struct arena *arena = &page->arena;
    struct remarks remarks = {0};
    for (size_t i = 0; i < count; i++) {
        const struct run *run = runs[i];
        unsigned number = run->rank >= 0 ? (unsigned)run->rank : (unsigned)i + 1;
        if (run->exit_status)
            remarks_add(&remarks, "warning",
                        format_text(arena, "The program ended with %s.", ending_words(arena, run)),
                        number);
        remarks_add_notices(&remarks, run, number);
    }
    for (size_t i = 0; i < remarks.count; i++) {
        const struct remark *remark = &remarks.items[i];
        const char *text = remark_words(arena, remark);
        if (remark->runs.count < count)
            text = format_text(arena, "%s %s: %s", runs[0]->rank >= 0 ? "Rank" : "Run",
                               (char *)allocated(cpu_list_text(arena, &remark->runs)), text);
        bool is_warning = strcmp(remark->label, "note") != 0;
        html_note(page->stream, is_warning ? "warning" : "note", text, is_warning);
    }
    remarks_release(&remarks);
}

static void write_threads(struct page *page, const struct audit *audit)
{
    struct arena *arena = &page->arena;
    struct grid grid = grid_new(arena, "Thread", audit->thread_count, 3);
    grid.titles = (const char *[]){"process", "allowed on", "seen on"};
    for (size_t i = 0; i < audit->thread_count; i++) {
        const struct audit_thread *thread = &audit->threads[i];
        const char **cells = grid_cell(&grid, i, 0);
        grid.labels[i] = format_text(arena, "%u %s", thread->number, thread->name);
        cells[0] = format_text(arena, "%u", thread->process);
        cells[1] = idset_text(arena, &thread->allowed);
        cells[2] = idset_text(arena, &thread->seen);
    }
    html_grid(page->stream, &grid);
}

static void write_sections(struct page *page, const struct run *run)
{
    struct arena arena = {0};
    struct html_region *regions =
        allocated(ARENA_NEW(&arena, struct html_region, run->section_count));
    size_t count = 0;
    for (size_t i = 0; i < run->section_count; i++) {
        const struct section *section = &run->sections[i];
        if (section->is_interval)
            continue;
        struct html_region part = {section->region, section->parent,
                                   run->groups[section->group].name, section->note,
                                   .seconds = section->seconds};
        or_die(sheet_of_section(&arena, run, section, &part.sheet));
        if (section->region) {
            regions[count++] = part;
            continue;
        }
        page_chapter(page, section_words(&arena, NULL, part.group));
        html_note(page->stream, "note", section->note, true);
        html_sheet(page->stream, &part.sheet);
    }
    if (count) {
        page_chapter(page, "Regions");
        html_regions(page->stream, page_anchor(page), regions, count, run->seconds);
    }
    arena_release(&arena);
}

static void write_roofline(struct page *page, const struct run *run)
{
    struct roofline_tables tables = roofline_tables_of(&page->arena, run);
    page_chapter(page, "Roofline");
    roofline_draw(page->stream, run);
    html_grid(page->stream, &tables.points);
    html_footnotes(page->stream, &tables.footnotes);
    html_note(page->stream, "note", tables.advice, false);
    html_grid(page->stream, &tables.ceilings);
}

void page_run(struct page *page, struct run *run)
{
    if (!page->in_fold) {
        page_chapter(page, "Placement");
        html_topology(page->stream, (const struct run *[]){run}, 1);
    }
    if (run->audit)
        write_threads(page, run->audit);
    if (run->ceiling_count)
        write_roofline(page, run);
    write_sections(page, run);
    struct job job;
    or_die(job_gather(&page->arena, &run, 1, &job));
    page_timelines(page, &job);
}
