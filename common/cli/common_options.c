#include "cli/common_options.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/message.h"
#include "support/job.h"
#include "support/text.h"

#define FIELD(name) offsetof(struct common_options, name)
/* Any unknown suffix means text, but whoever types one of these expects something else. */
#define FOREIGN_SUFFIXES ".png .jpg .jpeg .pdf .xlsx .tsv .yaml .yml"

const struct option_spec common_option_specs[] = {
    {.name = "input",
     .kind = OPTION_TEXT,
     .offset = FIELD(input),
     .argument = "FILE",
     .help = "read a saved machine (hwloc XML or a synthetic description) instead of this one"},
    {.name = "output",
     .letter = 'o',
     .kind = OPTION_TEXT,
     .offset = FIELD(output),
     .argument = "FILE",
     .help = "write to FILE, in the format of its suffix; - is stdout; a FOLDER/ takes a file for "
             "each rank; %h %p %j %r stand for "
             "host, process, job and rank"},
    {.name = "json", .offset = FIELD(json), .help = "write JSON", .excludes = "csv"},
    {.name = "csv", .letter = 'O', .offset = FIELD(csv), .help = "write CSV"},
    {.name = "quiet",
     .letter = 'q',
     .offset = FIELD(quiet),
     .help = "leave out notes and warnings",
     .excludes = "verbose"},
    {.name = "verbose", .letter = 'V', .offset = FIELD(verbose), .help = "say what is being done"},
    {0},
};

void common_options_apply(const struct common_options *options)
{
    /* Only rank 0 prints notes, since every other rank would print the same. */
    voice.quiet = options->quiet || (job_rank() > 0 && !options->verbose);
    voice.verbose = options->verbose;
}

static const char *suffix_list(unsigned formats)
{
    const char *list = "";
    for (unsigned format = 1; format <= formats; format <<= 1)
        if (formats & format)
            list = PHRASE("%s%s%s", list, *list ? ", " : "", output_suffix(format));
    return list;
}

bool names_a_folder(const char *path)
{
    struct stat status;
    return text_ends_with(path, "/") || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

void make_folder(const char *path)
{
    if (mkdir(path, 0777) < 0 && errno != EEXIST)
        die("cannot make the folder %s: %s", path, strerror(errno));
}

/* In a folder, each rank or process has a file of its own. */
static const char *choose_file(struct arena *arena, const char *pattern, enum output_format asked)
{
    struct rank rank = job_member();
    const char *path, *name;
    or_die(output_expand(arena, pattern, &path));
    if (names_a_folder(path)) {
        make_folder(path);
        or_die(output_expand(arena, rank.number >= 0 ? "rank%r" : "%h-%p", &name));
        return allocated(arena_printf(arena, "%s%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
                                      name, asked == FORMAT_CSV ? ".csv" : ".json"));
    }
    bool is_own = strstr(pattern, "%r") || strstr(pattern, "%p") || output_is_special(path) ||
                  (strstr(pattern, "%h") && rank.local_count == 1);
    if (rank_has_peers(rank) && !is_own)
        die("all %sranks would write to %s; name a folder, as in -o results/, or put %%r in the "
            "name",
            rank.count ? PHRASE("%u ", rank.count) : "", path);
    return path;
}

struct output common_options_output(struct arena *arena, const struct common_options *options,
                                    FILE *standard, unsigned formats)
{
    enum output_format asked = options->json ? FORMAT_JSON : options->csv ? FORMAT_CSV : 0;
    struct output output = {.format = asked, .stream = options->output ? stdout : standard};
    if (options->output && strcmp(options->output, "-") != 0) {
        output.path = choose_file(arena, options->output, asked);
        enum output_format named = output_format_of(output.path);
        if (asked && named && asked != named)
            die_usage("--%s does not go with the suffix of %s; drop one of them",
                      options->json ? "json" : "csv", output.path);
        output.format = named ? named : asked;
        or_die(output_check(output.path));
        const char *suffix = strrchr(output.path, '.');
        if (!output.format && suffix && text_has_item(FOREIGN_SUFFIXES, " ", suffix))
            say_note("%s gets plain text; the report comes as %s", output.path,
                     suffix_list(formats));
    }
    if (!output.format)
        output.format = FORMAT_TEXT;
    if (!(formats & output.format))
        die_usage("this report cannot be written as %s; it comes as %s", suffix_list(output.format),
                  suffix_list(formats));
    return output;
}
