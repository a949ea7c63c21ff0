#include "profile/details.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/call_tree.h"
#include "cli/message.h"
#include "document/functions.h"
#include "profile/debug_info.h"
#include "support/text.h"

enum { LONGEST_SOURCE_TEXT = 200 };
/* Debug information is slow to read, and is worth it only for this share of a run. */
static const double LEAST_SHARE = 0.005;

static const char *keep(const struct progress *progress, const char *text)
{
    return text ? allocated(text_printable(&progress->result->arena, text)) : NULL;
}

static const char **name_sites(struct arena *arena, const struct tally *tally,
                               const struct progress *progress)
{
    const char **names = allocated(ARENA_NEW(arena, const char *, tally->sites.count));
    for (size_t i = 0; i < tally->sites.count; i++)
        names[i] = keep(progress, site_name(tally, i));
    return names;
}

/* A file that has changed since the build may have other text in that line. */
static const char *read_source(const struct progress *progress, const struct binary *binary,
                               struct source_line line)
{
    struct stat status;
    if (stat(line.file, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_mtime > binary->file.st_mtime)
        return NULL;
    FILE *file = fopen(line.file, "re");
    char *text = NULL;
    size_t room;
    unsigned number = 0;
    while (file && number < line.number && getline(&text, &room, file) > 0)
        number++;
    const char *kept = NULL;
    if (text && number == line.number) {
        char *trimmed = text_trim(text);
        trimmed[strnlen(trimmed, LONGEST_SOURCE_TEXT)] = '\0';
        for (char *tab = trimmed; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        kept = keep(progress, trimmed);
    }
    free(text);
    if (file)
        fclose(file);
    return kept;
}

static void add_line(const struct progress *progress, struct name_index *known,
                     const char *function, struct binary *binary, const struct code_place *place)
{
    struct profile *profile = progress->run->profile;
    struct source_line source = source_line_at(binary, place->key.second);
    size_t before = profile->line_count;
    const struct profile_line line = {function, .file = source.file ? source.file : "",
                                      .number = source.number, .samples = place->samples};
    or_die(profile_add_line(&progress->result->arena, profile, known, &line));
    if (profile->line_count == before || !source.file)
        return;
    const char *inlined[DEEPEST_INLINING];
    size_t depth = inlined_at(binary, place->key.second, inlined);
    struct profile_line *added = &profile->lines[before];
    added->file = keep(progress, source.file);
    added->inlined = depth ? keep(progress, inlined[depth - 1]) : NULL;
    added->text = read_source(progress, binary, source);
}

void add_lines(const struct tally *tally, const struct progress *progress)
{
    const struct run *run = progress->run;
    struct arena arena = {0};
    struct name_index known = {0};
    const char **names = name_sites(&arena, tally, progress);
    size_t functions = 0;
    /* A program that mostly waits has hot lines too. */
    double busy_seconds = fmin(run->seconds, (double)run->profile->samples * run->profile->period);
    for (const struct section *it = run->sections; it < run->sections + run->section_count; it++) {
        if (!it->library || it->parent || it->group || functions++ >= MOST_FUNCTIONS_SHOWN ||
            it->seconds < LEAST_SHARE * busy_seconds)
            continue;
        for (size_t i = STAND_INS; i < tally->places.count; i++) {
            const struct code_place *place = key_table_at(&tally->places, i);
            if (place->samples && strcmp(names[place->site], name_without_prefix(it->region)) == 0)
                add_line(progress, &known, names[place->site], site_binary(tally, place->site),
                         place);
        }
    }
    name_index_release(&known);
    arena_release(&arena);
}

/* The names that a place adds to a stack: its function's, then those that are inlined there. */
struct place_names {
    const char **names;
    size_t count;
    bool is_stand_in; /* the first of them */
};

static struct place_names name_place(struct arena *arena, const struct progress *progress,
                                     const char *function, struct binary *binary, uint64_t address)
{
    const char *names[1 + DEEPEST_INLINING] = {function};
    size_t count = 1 + (binary ? inlined_at(binary, address, names + 1) : 0);
    for (size_t i = 1; i < count; i++)
        names[i] = keep(progress, allocated(arena_printf(arena, "%s [inlined]", names[i])));
    return (struct place_names){allocated(arena_copy(arena, names, count, sizeof *names)),
                                .count = count};
}

/* Every stack has the C library in it, whose compressed debug file takes long to read. */
static bool is_of_c_library(const struct binary *binary)
{
    return text_starts_with(binary->name, "libc.so") || text_starts_with(binary->name, "ld-linux");
}

static void add_rest(const struct progress *progress, struct name_index *known, const char *name,
                     double ns)
{
    struct profile *profile = progress->run->profile;
    uint64_t samples = (uint64_t)llround(ns / 1e9 / profile->period);
    const struct profile_frame rest = {NO_INDEX, name, samples, .is_stand_in = true};
    if (samples)
        or_die(profile_add_frame(&progress->result->arena, profile, known, &rest));
}

void add_frames(const struct tally *tally, const struct estimator *estimator,
                const struct progress *progress)
{
    struct profile *profile = progress->run->profile;
    struct arena arena = {0};
    struct name_index known = {0};
    const char **functions = name_sites(&arena, tally, progress);
    struct place_names *places =
        allocated(ARENA_NEW(&arena, struct place_names, tally->places.count));
    size_t *frames = allocated(ARENA_NEW(&arena, size_t, tally->calls.count));
    for (size_t i = 0; i < tally->calls.count; i++) {
        const struct sampled_call *call = key_table_at(&tally->calls, i);
        const struct code_place *place = key_table_at(&tally->places, call->key.second);
        struct place_names *named = &places[call->key.second];
        if (!named->count) {
            struct binary *binary = site_binary(tally, place->site);
            bool is_worth = binary && !is_of_c_library(binary);
            *named = name_place(&arena, progress, functions[place->site], is_worth ? binary : NULL,
                                place->key.second);
            named->is_stand_in = !site_has_name(tally, place->site);
        }
        frames[i] = call->key.first == NO_INDEX ? NO_INDEX : frames[call->key.first];
        for (size_t j = 0; j < named->count; j++) {
            const struct profile_frame frame = {frames[i], named->names[j],
                                                .is_stand_in = !j && named->is_stand_in};
            frames[i] = (size_t)or_die(
                profile_add_frame(&progress->result->arena, profile, &known, &frame));
        }
        profile->frames[frames[i]].samples += call->samples;
    }
    const struct channel_total *time = &estimator->totals[TIME_CHANNEL];
    add_rest(progress, &known, functions[IN_KERNEL], time->in_kernel);
    add_rest(progress, &known, left_over_name(estimator), time->left_over);
    name_index_release(&known);
    arena_release(&arena);
}
