#include "analysis/call_tree.h"

#include "results/packed.h"
#include "results/store.h"

int profile_add_frame(struct arena *arena, struct profile *profile, struct name_index *known,
                      const struct profile_frame *frame)
{
    int number = name_index_number(known, "%zu %s", frame->caller, frame->name);
    TRY(number);
    if ((size_t)number == profile->frame_count)
        TRY(ARENA_PUSH(arena, profile->frames, profile->frame_count, *frame));
    else
        profile->frames[number].samples += frame->samples;
    return number;
}

int profile_add_line(struct arena *arena, struct profile *profile, struct name_index *known,
                     const struct profile_line *line)
{
    int number = name_index_number(known, "%s\n%s\n%u", line->function, line->file, line->number);
    TRY(number);
    if ((size_t)number == profile->line_count)
        return ARENA_PUSH(arena, profile->lines, profile->line_count, *line);
    profile->lines[number].samples += line->samples;
    return 0;
}

/* Gives the sum its own copy of the texts that it has gained since it was as `before`. */
static int keep_new_texts(struct arena *arena, struct profile *sum, const struct profile *before)
{
    for (size_t i = before->line_count; i < sum->line_count; i++) {
        struct profile_line *line = &sum->lines[i];
        const char **texts[] = {&line->function, &line->inlined, &line->file, &line->text};
        for (size_t j = 0; j < LENGTH(texts); j++)
            TRY(arena_keep_text(arena, texts[j]));
    }
    for (size_t i = before->frame_count; i < sum->frame_count; i++)
        TRY(arena_keep_text(arena, &sum->frames[i].name));
    return 0;
}

static int add_profile(struct arena *arena, struct arena *scratch, struct profile *sum,
                       struct name_index *lines, struct name_index *frames, const struct run *run)
{
    if (run->packed && run->packed->lacks_profile)
        TRY(run_in_full(scratch, run, &run));
    const struct profile *profile = run->profile, before = *sum;
    if (!profile)
        return 0;
    size_t *in_sum = ARENA_NEW(scratch, size_t, profile->frame_count);
    if (!in_sum)
        return error_no_memory();
    sum->period = profile->period;
    sum->samples += profile->samples;
    for (size_t i = 0; i < profile->line_count; i++)
        TRY(profile_add_line(arena, sum, lines, &profile->lines[i]));
    for (size_t i = 0; i < profile->frame_count; i++) {
        struct profile_frame frame = profile->frames[i];
        frame.caller = frame.caller == NO_INDEX ? NO_INDEX : in_sum[frame.caller];
        int found = profile_add_frame(arena, sum, frames, &frame);
        TRY(found);
        in_sum[i] = (size_t)found;
    }
    return keep_new_texts(arena, sum, &before);
}

int profiles_add_up(struct arena *arena, struct run *const *runs, size_t count, struct profile *sum)
{
    struct name_index lines = {0}, frames = {0};
    int result = 0;
    *sum = (struct profile){0};
    for (size_t i = 0; result >= 0 && i < count; i++) {
        struct arena scratch = {0};
        if (runs[i]->profile)
            result = add_profile(arena, &scratch, sum, &lines, &frames, runs[i]);
        arena_release(&scratch);
    }
    name_index_release(&lines);
    name_index_release(&frames);
    return result;
}

uint64_t *profile_inclusive(struct arena *arena, const struct profile *profile)
{
    uint64_t *samples = ARENA_NEW(arena, uint64_t, profile->frame_count);
    for (size_t i = profile->frame_count; samples && i--;) {
        samples[i] += profile->frames[i].samples;
        if (profile->frames[i].caller != NO_INDEX)
            samples[profile->frames[i].caller] += samples[i];
    }
    return samples;
}
