#include "notes.h"

#include "support/status.h"
#include "tool.h"

void notes_gather(struct footnotes *notes, const struct rank_section *rank_section)
{
    struct arena scratch = {0};
    struct sheet sheet;
    or_die(sheet_of_section(&scratch, rank_section->run, rank_section->section, &sheet));
    or_die(footnotes_add_sheet(notes, &sheet));
    arena_release(&scratch);
}

void notes_tell(FILE *stream, struct footnotes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct footnote *note = &notes->notes[i];
        if (status_has_number(note->status) || note->status == CW_STATUS_NOT_COUNTED)
            fprintf(stream, "%s: %s\n", voice.tool,
                    translated(footnote_sentence(&notes->arena, note)));
    }
    if (notes->has_scaled)
        fprintf(stream, "%s: events took turns on the counters; their counts are scaled up\n",
                voice.tool);
    arena_release(&notes->arena);
    *notes = (struct footnotes){0};
}
