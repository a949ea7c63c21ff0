/* Reads the files of a job on several threads, and a packed run's file once more for its rows. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "results/store.h"
#include "results/store_reader.h"
#include "support/file.h"

enum {
    MOST_THREADS = 16,
    /* Up to these, runs stay whole in memory, where they take about the size of their files. */
    MOST_WHOLE_FILES = 256,
    MOST_WHOLE_BYTES = 8 << 20,
    /* A larger file is mapped and not copied, so that it need not fit in memory. */
    LARGEST_COPIED = 4 << 20,
};

/* What the threads share. Each takes the next file that nobody has taken. */
struct file_queue {
    struct stored_file *files;
    size_t count, next;
    bool packs;
};

struct file_reader {
    struct file_queue *queue;
    pthread_t thread;
    struct cw_result result;
    struct result_reader reader;
};

/* The file that this thread has mapped. */
static _Thread_local struct mapped_file {
    char *text;
    size_t size;
    volatile sig_atomic_t has_failed;
} mapping;

/*
 * A page that a mapped file has lost, or that its disk cannot give, raises SIGBUS. Zeros then take
 * the file's place. They are no JSON, so the reader stops at them.
 */
static void blank_mapping(int number, siginfo_t *info, void *context)
{
    (void)context;
    mapping.has_failed = info->si_code > 0 &&
                         (uintptr_t)info->si_addr - (uintptr_t)mapping.text < mapping.size &&
                         mmap(mapping.text, mapping.size, PROT_READ,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    if (!mapping.has_failed) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static int read_copied(struct result_reader *reader, const char *path)
{
    struct arena scratch = {0};
    char *text;
    int outcome = file_read_text(&scratch, path, RESULT_MOST_BYTES, &text);
    if (outcome >= 0 && (outcome = reader_read(reader, text, strlen(text))) < 0)
        outcome = error_prefix(outcome, "cannot read %s", path);
    arena_release(&scratch);
    return outcome;
}

static int read_mapped(struct result_reader *reader, const char *path, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno("cannot read %s", path);
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (text == MAP_FAILED)
        return read_copied(reader, path);
    mapping = (struct mapped_file){text, size, false};
    int outcome = reader_read(reader, reader->mapped = text, size);
    reader->mapped = NULL;
    mapping.size = 0;
    munmap(text, size);
    if (mapping.has_failed)
        return error_set(EIO, "%s shrank or its disk failed while it was read; try again", path);
    return outcome < 0 ? error_prefix(outcome, "cannot read %s", path) : 0;
}

static void read_file(struct file_reader *self, struct stored_file *file)
{
    struct stat status = {0};
    /* A pipe cannot be read again, so its runs stay whole. */
    bool is_regular = stat(file->path, &status) == 0 && S_ISREG(status.st_mode);
    const struct run_source source = {file->path, .file_size = status.st_size,
                                      .changed = status.st_mtim};
    self->reader.source = self->queue->packs && is_regular ? &source : NULL;
    self->result.runs = NULL;
    self->result.run_count = 0;
    int outcome = is_regular && status.st_size > LARGEST_COPIED
                      ? read_mapped(&self->reader, file->path, (size_t)status.st_size)
                      : read_copied(&self->reader, file->path);
    self->reader.source = NULL;
    file->runs = self->result.runs;
    file->run_count = outcome < 0 ? 0 : self->result.run_count;
    if (outcome < 0 && !(file->error = arena_strdup(&self->result.arena, cw_last_error())))
        file->error = "out of memory";
}

static void *read_queue(void *context)
{
    struct file_reader *self = context;
    struct file_queue *queue = self->queue;
    reader_start(&self->reader, &self->result);
    for (size_t i; (i = __atomic_fetch_add(&queue->next, 1, __ATOMIC_RELAXED)) < queue->count;)
        read_file(self, &queue->files[i]);
    return NULL;
}

static bool are_large(const struct stored_file *files, size_t count)
{
    off_t bytes = 0;
    struct stat status;
    for (size_t i = 0; count <= MOST_WHOLE_FILES && i < count; i++)
        bytes += stat(files[i].path, &status) == 0 ? status.st_size : 0;
    return count > MOST_WHOLE_FILES || bytes > MOST_WHOLE_BYTES;
}

static size_t usable_cpus(void)
{
    struct arena scratch = {0};
    struct idset cpus = {0};
    size_t count = idset_add_affinity(&scratch, &cpus, 0) < 0 ? MOST_THREADS : idset_count(&cpus);
    arena_release(&scratch);
    return count;
}

int stored_files_read(struct arena *arena, struct stored_file *files, size_t count, bool may_pack)
{
    bool is_much = are_large(files, count);
    struct file_queue queue = {files, count, .packs = may_pack && is_much};
    size_t cpus = is_much ? usable_cpus() : 1, started = 1;
    size_t wanted = MAX(1, MIN(count, MIN(cpus, MOST_THREADS)));
    struct file_reader *readers = calloc(wanted, sizeof *readers);
    if (!readers)
        return error_no_memory();
    /* jansson would otherwise choose its seed on whichever threads come first. */
    json_object_seed(0);
    struct sigaction guard = {.sa_sigaction = blank_mapping, .sa_flags = SA_SIGINFO}, before;
    sigaction(SIGBUS, &guard, &before);
    /* If threads cannot be had, this one reads all. */
    for (; started < wanted; started++) {
        readers[started].queue = &queue;
        if (pthread_create(&readers[started].thread, NULL, read_queue, &readers[started]) != 0)
            break;
    }
    readers[0].queue = &queue;
    read_queue(&readers[0]);
    for (size_t i = 0; i < started; i++) {
        if (i)
            pthread_join(readers[i].thread, NULL);
        arena_adopt(arena, &readers[i].result.arena);
    }
    sigaction(SIGBUS, &before, NULL);
    free(readers);
    return 0;
}

static int has_changed(const struct run_source *source)
{
    return error_set(ESTALE, "%s changed while the job was merged; merge it once it has ended",
                     source->path);
}

static int fetch_text(const struct run_source *source, char *text)
{
    int descriptor = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_from_errno("cannot read %s again", source->path);
    struct stat status;
    bool is_same = fstat(descriptor, &status) == 0 && status.st_size == source->file_size &&
                   status.st_mtim.tv_sec == source->changed.tv_sec &&
                   status.st_mtim.tv_nsec == source->changed.tv_nsec;
    ssize_t got = 1;
    for (size_t done = 0; is_same && got > 0 && done < source->size; done += (size_t)got)
        got = pread(descriptor, text + done, source->size - done, (off_t)(source->offset + done));
    int outcome = got < 0 ? error_from_errno("cannot read %s again", source->path) : 0;
    close(descriptor);
    return is_same && got ? outcome : has_changed(source);
}

static int read_again(struct cw_result *result, const struct run *run, const char *text,
                      struct run **full)
{
    const struct run_source *source = &run->packed->source;
    struct result_reader reader;
    reader_start(&reader, result);
    int outcome = source->is_timeline ? reader_read(&reader, text, source->size)
                                      : reader_read_run(&reader, text, source->size, run, full);
    if (outcome < 0)
        return error_prefix(outcome, "cannot read %s again", source->path);
    *full = source->is_timeline ? result->runs[0] : *full;
    bool is_same = (*full)->group_count == run->group_count;
    for (size_t i = 0; is_same && i < run->group_count; i++)
        is_same = (*full)->groups[i].event_count == run->groups[i].event_count;
    return is_same ? 0 : has_changed(source);
}

int run_in_full(struct arena *arena, const struct run *run, const struct run **full)
{
    *full = run;
    if (!run->packed)
        return 0;
    struct run *copy = ARENA_NEW(arena, struct run, 1), *again;
    if (!copy)
        return error_no_memory();
    *full = copy;
    if (!run->packed->source.path)
        return run_totals(arena, run, copy);
    struct cw_result result = {0};
    char *text = malloc(run->packed->source.size);
    int outcome = text ? fetch_text(&run->packed->source, text) : error_no_memory();
    if (outcome >= 0)
        outcome = read_again(&result, run, text, &again);
    free(text);
    arena_adopt(arena, &result.arena);
    TRY(outcome);
    /* The caller may have numbered the run since it was read, so only what it lacks is taken. */
    *copy = *run;
    copy->packed = NULL;
    copy->profile = again->profile;
    copy->sections = again->sections;
    copy->section_count = again->section_count;
    return 0;
}
