#include "view/run_view.h"

#include <string.h>

#include "cli/audit_view.h"
#include "cli/message.h"
#include "roofline/tables.h"
#include "support/text.h"
#include "view/region_tree.h"
#include "view/sheet_view.h"
#include "view/timeline.h"
#include "view/words.h"

void print_command(FILE *stream, struct arena *arena, const struct run *run)
{
    if (run->command)
        print_fact(stream, "Command", allocated(text_shell_line(arena, run->command)));
}

const char *machine_words(struct arena *arena, const struct run *run)
{
    const char *brand =
        run->machine.brand && *run->machine.brand ? run->machine.brand : run->machine.architecture;
    return format_text(arena, "%s (%s)", brand ? brand : "unknown CPU",
                       run->machine.family ? run->machine.family : "generic");
}

const char *cpus_words(struct arena *arena, const struct run *run)
{
    if (!run->cpus.count)
        return "any";
    const char *list = allocated(cpu_list_text(arena, &run->cpus));
    if (run->expression && strcmp(run->expression, list) != 0)
        list = format_text(arena, "%s = %s", run->expression, list);
    return format_text(arena, "%s, %s%s%s", list, run->pinned ? "pinned" : "not pinned",
                       run->memory ? "; memory " : "", run->memory ? run->memory : "");
}

static void print_notice(FILE *stream, const struct notice *notice)
{
    struct arena arena = {0};
    print_fact(stream, notice->is_warning ? "warning" : "note",
               allocated(notice_text(&arena, notice)));
    arena_release(&arena);
}

void print_run_description(FILE *stream, struct arena *arena, const struct run *run, bool with_time)
{
    putc('\n', stream);
    print_command(stream, arena, run);
    const char *host =
        run->rank >= 0 ? format_text(arena, "rank %d on %s", run->rank, run->host) : run->host;
    print_fact(stream, "Host", format_text(arena, "%s: %s", host, machine_words(arena, run)));
    if (run->cpus.count || run->memory)
        print_fact(stream, "CPUs", cpus_words(arena, run));
    if (run->counted)
        print_fact(stream, "Counted",
                   !with_time ? run->counted
                              : format_text(arena, "%s, for %s s", run->counted,
                                            number_words(arena, run->seconds)));
    if (run->exit_status)
        print_fact(stream, "Ended", ending_words(arena, run));
}

static void print_group(FILE *stream, const struct run *run, size_t group,
                        struct footnotes *footnotes)
{
    struct arena kept = {0};
    struct tree_entry *entries = allocated(ARENA_NEW(&kept, struct tree_entry, run->section_count));
    size_t count = 0;
    for (size_t i = 0; i < run->section_count; i++) {
        const struct section *section = &run->sections[i];
        if (section->group != group || section->is_interval)
            continue;
        struct arena scratch = {0};
        struct sheet sheet;
        or_die(sheet_of_section(&scratch, run, section, &sheet));
        print_heading(stream, section_words(&scratch, section->region, run->groups[group].name));
        if (section->note)
            print_fact(stream, "note", section->note);
        print_sheet(stream, &scratch, &sheet, footnotes);
        entries[count++] =
            tree_entry_of(&kept, section->region, section->parent, section->seconds, &sheet);
        arena_release(&scratch);
    }
    print_region_tree(stream, &kept, run->groups[group].name, entries, count);
    arena_release(&kept);
}

void print_run_totals(FILE *stream, const struct run *run)
{
    struct footnotes footnotes = {0};
    print_run_description(stream, &footnotes.arena, run, true);
    for (size_t group = 0; group < run->group_count; group++)
        print_group(stream, run, group, &footnotes);
    footnotes_print(stream, &footnotes);
    roofline_print(stream, run);
    if (run->audit) {
        putc('\n', stream);
        audit_print(stream, run->audit);
    }
    if (run->notice_count)
        putc('\n', stream);
    for (size_t i = 0; i < run->notice_count; i++)
        print_notice(stream, &run->notices[i]);
}

void print_run(FILE *stream, const struct run *run)
{
    struct timeline_view timeline = {.stream = stream, .format = FORMAT_TEXT};
    for (size_t group = 0; group < run->group_count; group++)
        for (size_t i = 0; i < run->section_count; i++)
            if (run->sections[i].is_interval && run->sections[i].group == group)
                timeline_add(&timeline, run, &run->sections[i]);
    print_run_totals(stream, run);
}
