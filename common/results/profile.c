#include "results/profile.h"

#include <math.h>

#include "support/json.h"
#include "support/text.h"

/* Sums over any number of frames and runs stay exact below this. */
static const json_int_t MOST_SAMPLES = 1LL << 40;

/* The binomial spread, widened so that it holds for few samples: none at all may mean 3. */
double samples_margin(double samples, double all)
{
    return hypot(1.96 * sqrt(samples < all ? samples * (1 - samples / all) : 0), 3);
}

/* The normal tail falls as exp(-z^2 / 2), and here each estimate may have only its part of 5%. */
double margin_of_largest(double margin, size_t count)
{
    return count > 1 ? margin * sqrt(1 + 2 * log((double)count) / (1.96 * 1.96)) : margin;
}

json_t *profile_to_json(const struct profile *profile)
{
    json_t *lines = json_array(), *frames = json_array(), *stand_ins = json_array();
    for (size_t i = 0; i < profile->line_count; i++) {
        const struct profile_line *line = &profile->lines[i];
        lines = appended(lines, json_pack("{ss ss* ss sI ss* sI}", "function", line->function,
                                          "inlined", line->inlined, "file", line->file, "line",
                                          (json_int_t)line->number, "text", line->text, "samples",
                                          (json_int_t)line->samples));
    }
    for (size_t i = 0; i < profile->frame_count; i++) {
        const struct profile_frame *frame = &profile->frames[i];
        json_int_t caller = frame->caller == NO_INDEX ? -1 : (json_int_t)frame->caller;
        frames =
            appended(frames, json_pack("[IsI]", caller, frame->name, (json_int_t)frame->samples));
        if (frame->is_stand_in)
            stand_ins = appended(stand_ins, json_integer((json_int_t)i));
    }
    return json_pack("{sf sI so so so}", "period", profile->period, "samples",
                     (json_int_t)profile->samples, "lines", lines, "frames", frames, "stand_ins",
                     stand_ins);
}

static bool is_sample_count(json_int_t samples)
{
    return samples >= 0 && samples < MOST_SAMPLES;
}

static int read_line(struct arena *arena, json_t *json, struct profile *profile)
{
    struct profile_line line = {0};
    json_int_t samples;
    int number;
    if (json_unpack(json, "{ss s?s ss si s?s sI}", "function", &line.function, "inlined",
                    &line.inlined, "file", &line.file, "line", &number, "text", &line.text,
                    "samples", &samples) < 0 ||
        number < 0 || !is_sample_count(samples))
        return error_set(EINVAL, "a line of the profile is malformed");
    line.number = (unsigned)number;
    line.samples = (uint64_t)samples;
    TRY(text_keep_printable(arena, &line.function));
    TRY(text_keep_printable(arena, &line.inlined));
    TRY(text_keep_printable(arena, &line.file));
    TRY(text_keep_printable(arena, &line.text));
    return ARENA_PUSH(arena, profile->lines, profile->line_count, line);
}

static int read_frame(struct arena *arena, json_t *json, struct profile *profile)
{
    json_int_t caller, samples;
    const char *name;
    if (json_unpack(json, "[IsI]", &caller, &name, &samples) < 0 || caller < -1 ||
        caller >= (json_int_t)profile->frame_count || !is_sample_count(samples))
        return error_set(EINVAL, "a frame of the profile is malformed");
    TRY(text_keep_printable(arena, &name));
    return ARENA_PUSH(arena, profile->frames, profile->frame_count,
                      {caller < 0 ? NO_INDEX : (size_t)caller, name, .samples = (uint64_t)samples});
}

static int read_stand_ins(json_t *indexes, struct profile *profile)
{
    /* Older files have no list, and tell them by the brackets of names such as "[kernel]". */
    for (size_t i = 0; !indexes && i < profile->frame_count; i++)
        profile->frames[i].is_stand_in = *profile->frames[i].name == '[';
    size_t i;
    json_t *item;
    json_array_foreach (indexes, i, item) {
        size_t index = (size_t)json_integer_value(item);
        if (!json_is_integer(item) || index >= profile->frame_count)
            return error_set(EINVAL, "a stand-in of the profile is none of its frames");
        profile->frames[index].is_stand_in = true;
    }
    return 0;
}

int profile_from_json(struct arena *arena, json_t *json, struct profile **profile)
{
    struct profile *read = *profile = ARENA_NEW(arena, struct profile, 1);
    if (!read)
        return error_no_memory();
    json_int_t samples;
    if (json_unpack(json, "{sF sI}", "period", &read->period, "samples", &samples) < 0 ||
        !(read->period > 0 && read->period < 1e6) || !is_sample_count(samples))
        return error_set(EINVAL, "the profile is malformed");
    read->samples = (uint64_t)samples;
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(json, "lines"), i, item)
        TRY(read_line(arena, item, read));
    json_array_foreach (json_object_get(json, "frames"), i, item)
        TRY(read_frame(arena, item, read));
    return read_stand_ins(json_object_get(json, "stand_ins"), read);
}
