#include "support/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/job.h"
#include "support/text.h"

/* The usual suffix of a format comes first. */
static const struct {
    const char *suffix;
    enum output_format format;
} suffixes[] = {
    {".txt", FORMAT_TEXT},      {".csv", FORMAT_CSV},         {".json", FORMAT_JSON},
    {".jsonl", FORMAT_JSON},    {".xml", FORMAT_XML},         {".svg", FORMAT_SVG},
    {".html", FORMAT_HTML},     {".htm", FORMAT_HTML},        {".md", FORMAT_MARKDOWN},
    {".folded", FORMAT_FOLDED}, {".prom", FORMAT_PROMETHEUS}, {".lp", FORMAT_LINE_PROTOCOL},
};

const char *output_suffix(enum output_format format)
{
    for (size_t i = 0; i < LENGTH(suffixes); i++)
        if (suffixes[i].format == format)
            return suffixes[i].suffix;
    return "";
}

enum output_format output_format_of(const char *path)
{
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < LENGTH(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i].suffix) == 0)
            return suffixes[i].format;
    return 0;
}

static const char *placeholder(struct arena *arena, char letter)
{
    switch (letter) {
    case 'h':
        return job_host(arena);
    case 'p':
        return arena_printf(arena, "%d", (int)getpid());
    case 'j':
        return job_id() ? job_id() : "X";
    case 'r':
        return job_rank() >= 0 ? arena_printf(arena, "%d", job_rank()) : "X";
    default:
        return "%";
    }
}

int output_expand(struct arena *arena, const char *pattern, const char **path)
{
    const char *done = "", *rest = pattern;
    for (const char *mark; done && (mark = strchr(rest, '%')); rest = mark + 2) {
        if (!mark[1] || !strchr("hpjr%", mark[1]))
            return error_set(
                EINVAL, "%s has an unknown placeholder; use %%h, %%p, %%j, %%r or %%%%", pattern);
        const char *value = placeholder(arena, mark[1]);
        done =
            value ? arena_printf(arena, "%s%.*s%s", done, (int)(mark - rest), rest, value) : NULL;
    }
    *path = done ? arena_printf(arena, "%s%s", done, rest) : NULL;
    return *path ? 0 : error_no_memory();
}

bool output_is_special(const char *path)
{
    struct stat status;
    return text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
           text_starts_with(path, "/proc/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static const gid_t NO_GROUP = (gid_t)-1;
static const char DRAFT_PREFIX[] = ".corewise-";

/*
 * A new file beside the one that it is to replace. Where the file system allows, it has no name
 * until it is whole, so that a kill leaves it behind only in the moment before it is renamed.
 */
struct draft {
    char target[PATH_MAX], folder[PATH_MAX], name[PATH_MAX + 32];
    int descriptor;
    mode_t mode;
    gid_t group; /* of the older file, or NO_GROUP */
    bool is_named;
};

/*
 * Finds the file behind a symbolic link, so that the file is replaced and the link stays.
 * realpath() ignores the kernel's protected_symlinks, so its answer is checked against stat()'s.
 */
static int follow_links(const char *path, const struct stat *older, char *target)
{
    struct stat found;
    if (access(path, W_OK) < 0 || lstat(path, &found) < 0)
        return error_from_errno("cannot write %s", path);
    if (!S_ISLNK(found.st_mode))
        return 0;
    if (!realpath(path, target) || lstat(target, &found) < 0)
        return error_from_errno("cannot write %s", path);
    if (found.st_dev != older->st_dev || found.st_ino != older->st_ino)
        return error_set(ESTALE, "cannot write %s: the link has just been changed", path);
    return 0;
}

/* In a folder such as /tmp, a file that we may write to need not be one that we may replace. */
static bool is_anothers(const struct stat *file, const char *folder)
{
    struct stat status;
    uid_t user = geteuid();
    return user != 0 && file->st_uid != user && stat(folder, &status) == 0 &&
           status.st_mode & S_ISVTX && status.st_uid != user;
}

static bool draft_open(struct draft *draft, bool is_named)
{
    draft->is_named = is_named;
    draft->descriptor =
        open(is_named ? draft->name : draft->folder,
             O_WRONLY | O_CLOEXEC | (is_named ? O_CREAT | O_EXCL : O_TMPFILE), draft->mode);
    if (draft->descriptor < 0)
        return false;
    /* Whoever could use the older file still can, whatever our umask; but no other group. */
    if (draft->group != NO_GROUP && fchown(draft->descriptor, (uid_t)-1, draft->group) == 0)
        fchmod(draft->descriptor, draft->mode);
    return true;
}

static int draft_create(struct draft *draft, const char *path)
{
    struct stat older;
    bool exists = stat(path, &older) == 0;
    if (!exists && errno != ENOENT)
        return error_from_errno("cannot write %s", path);
    snprintf(draft->target, sizeof draft->target, "%s", path);
    if (exists)
        TRY(follow_links(path, &older, draft->target));
    const char *slash = strrchr(draft->target, '/');
    int folder_length = slash ? (int)(slash + 1 - draft->target) : 0;
    snprintf(draft->folder, sizeof draft->folder, "%.*s.", folder_length, draft->target);
    if (exists && is_anothers(&older, draft->folder))
        return error_set(EPERM, "cannot write %s: it is another user's; name another file", path);

    unsigned long long nonce;
    if (getrandom(&nonce, sizeof nonce, 0) < 0)
        return error_from_errno("cannot name a temporary file for %s", path);
    snprintf(draft->name, sizeof draft->name, "%.*s%s%016llx", folder_length, draft->target,
             DRAFT_PREFIX, nonce);
    draft->mode = exists ? older.st_mode & 0777 : 0666;
    draft->group = exists ? older.st_gid : NO_GROUP;
    return draft_open(draft, false) || draft_open(draft, true)
               ? 0
               : error_from_errno("cannot write %s", path);
}

static int draft_name(struct draft *draft, const char *path)
{
    if (draft->is_named)
        return 0;
    char open_file[40];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", draft->descriptor);
    if (linkat(AT_FDCWD, open_file, AT_FDCWD, draft->name, AT_SYMLINK_FOLLOW) == 0)
        return 0;
    return error_from_errno("cannot write %s", path);
}

/*
 * A live file carries a POSIX lock. Unlike flock()'s, our children do not inherit it, and network
 * file systems pass it on. Where a file system has no locks, nothing is refused.
 */
static const struct flock whole_file = {.l_type = F_WRLCK};

static int refuse_live_file(const char *path)
{
    return error_set(EBUSY,
                     "cannot write %s: another timeline is being written to it; name another file, "
                     "or put %%p in the name",
                     path);
}

static int check_not_live(const char *path)
{
    struct flock lock = whole_file;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    bool is_live = fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type == F_WRLCK;
    close(descriptor);
    return is_live ? refuse_live_file(path) : 0;
}

int output_check(const char *path)
{
    struct stat status;
    if (!*path)
        return error_set(EINVAL, "the output file's name is empty");
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return error_set(EISDIR, "cannot write %s: it is a folder; name a file in it", path);
    if (output_is_special(path))
        return access(path, W_OK) < 0 ? error_from_errno("cannot write %s", path) : 0;
    TRY(check_not_live(path));
    struct draft draft;
    TRY(draft_create(&draft, path));
    int result = draft_name(&draft, path);
    close(draft.descriptor);
    unlink(draft.name);
    return result;
}

static int open_in_place(const struct output *output, FILE **stream)
{
    *stream = output->path ? fopen(output->path, "ae") : output->stream;
    return *stream ? 0 : error_from_errno("cannot write %s", output->path);
}

static int close_stream(const struct output *output, FILE *stream)
{
    bool lost = fflush(stream) != 0 || ferror(stream);
    if (output->path && fclose(stream) != 0)
        lost = true;
    return lost ? error_from_errno("cannot write %s", output->path ? output->path : "the report")
                : 0;
}

static int write_draft(const struct output *output, struct draft *draft, output_writer *writer,
                       const void *context)
{
    FILE *stream = fdopen(draft->descriptor, "w");
    if (!stream) {
        close(draft->descriptor);
        return error_no_memory();
    }
    int result = writer(stream, output->format, context);
    if (result >= 0 && fflush(stream) == 0)
        result = draft_name(draft, output->path);
    TRY(close_stream(output, stream));
    return result;
}

/* Puts the draft in the file's place, unless `result` is a failure. */
static int draft_finish(const struct draft *draft, const char *path, int result)
{
    if (result >= 0 && rename(draft->name, draft->target) < 0)
        result = error_from_errno("cannot replace %s", path);
    if (result < 0)
        unlink(draft->name);
    return result;
}

int output_write(const struct output *output, output_writer *writer, const void *context)
{
    if (!output->path || output_is_special(output->path)) {
        FILE *stream;
        TRY(open_in_place(output, &stream));
        int drawn = writer(stream, output->format, context);
        TRY(close_stream(output, stream));
        return drawn;
    }
    struct draft draft;
    TRY(draft_create(&draft, output->path));
    int result = write_draft(output, &draft, writer, context);
    return draft_finish(&draft, output->path, result < 0 ? result : check_not_live(output->path));
}

int output_rewrite(const struct output *output, struct draft **draft, output_writer *writer,
                   const void *context)
{
    if (!*draft && (!output->path || output_is_special(output->path)))
        return output_write(output, writer, context);
    if (!*draft && !(*draft = calloc(1, sizeof **draft)))
        return error_no_memory();
    if (!*(*draft)->name || !draft_open(*draft, true))
        TRY(draft_create(*draft, output->path));
    return draft_finish(*draft, output->path, write_draft(output, *draft, writer, context));
}

void output_remove_drafts(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (text_starts_with(entry->d_name, DRAFT_PREFIX))
            unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
}

int live_output_claim(struct live_output *live, const struct output *output)
{
    struct stat status;
    *live = (struct live_output){.output = output};
    live->is_file = output->path && !output_is_special(output->path);
    if (!live->is_file)
        return 0;
    live->is_new = lstat(output->path, &status) < 0;
    TRY(open_in_place(output, &live->stream));
    if (fcntl(fileno(live->stream), F_SETLK, &whole_file) == 0 ||
        (errno != EAGAIN && errno != EACCES))
        return 0;
    fclose(live->stream);
    return refuse_live_file(output->path);
}

int live_output_reopen(struct live_output *live)
{
    struct stat named, held;
    if (!live->is_file || !live->has_begun)
        return 0;
    /* A second descriptor of the same file would take the lock with it when it is closed. */
    if (stat(live->output->path, &named) < 0 || fstat(fileno(live->stream), &held) < 0 ||
        named.st_dev != held.st_dev || named.st_ino != held.st_ino) {
        struct live_output fresh;
        TRY(live_output_claim(&fresh, live->output));
        fclose(live->stream);
        live->stream = fresh.stream;
    }
    return fstat(fileno(live->stream), &held) == 0 && !held.st_size;
}

int live_output_begin(struct live_output *live)
{
    if (!live->is_file)
        TRY(open_in_place(live->output, &live->stream));
    else if (live->output->format != FORMAT_LINE_PROTOCOL && ftruncate(fileno(live->stream), 0) < 0)
        return error_from_errno("cannot write %s", live->output->path);
    live->has_begun = true;
    return 0;
}

int live_output_close(struct live_output *live)
{
    if (live->is_new && !live->has_begun)
        unlink(live->output->path);
    return live->stream ? close_stream(live->output, live->stream) : 0;
}
