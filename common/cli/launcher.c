#include "cli/launcher.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wordexp.h>

#include "cli/message.h"
#include "launch/hostfile.h"
#include "launch/image.h"
#include "support/file.h"
#include "support/text.h"

enum launcher { SLURM, OPENMPI, MPICH, INTELMPI, NO_LAUNCHER };

enum { HOSTFILE_LIMIT = 16 << 20 };

static const char *const launcher_names[] = {"slurm", "openmpi", "mpich", "intelmpi"};

/*
 * Whether a launcher would take one of the program's arguments for its own: all split their command
 * at a colon, and Open MPI's takes these options wherever they stand.
 */
static bool is_hazard(const char *word)
{
    static const char *const taken[] = {"mca", "gmca", "omca", "pmixmca", "prtemca", "am", "tune"};
    size_t dashes = strspn(word, "-");
    for (size_t i = 0; dashes && i < LENGTH(taken); i++)
        if (strcmp(word + dashes, taken[i]) == 0)
            return true;
    return strcmp(word, ":") == 0;
}

struct texts rank_command(const struct rank_options *options, const char *without,
                          const char *extra, char *const *program)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        die("cannot tell where %s is installed: %s", voice.tool, strerror(errno));
    struct texts words = {0};
    texts_add(&words, arena_strdup(&lasting, self));
    options_repeat(&words, PHRASE("np mpi hostfile mpi-options env dry-run %s", without));
    for (size_t i = 0; i < options->variables.count; i++) {
        const char *entry = options->variables.items[i];
        const char *value = strchr(entry, '=') ? NULL : getenv(entry);
        if (!value && !strchr(entry, '='))
            die("--env %s: it is not set; write %s=VALUE", entry, entry);
        texts_add(&words, PHRASE("--env=%s%s%s", entry, value ? "=" : "", value ? value : ""));
    }
    if (extra)
        texts_add(&words, extra);

    bool escaping = false;
    for (char *const *word = program; *word; word++)
        escaping |= is_hazard(*word);
    if (escaping)
        texts_add(&words, "--escaped");
    if (*program && **program == '-')
        texts_add(&words, "--");
    for (char *const *word = program; *word; word++)
        texts_add(&words, escaping && (is_hazard(*word) || **word == ESCAPE_MARK)
                              ? PHRASE("%c%s", ESCAPE_MARK, *word)
                              : *word);
    return words;
}

/* Which launcher a program on the path is: all MPIs call theirs mpirun. */
static enum launcher identify(const char *program)
{
    char found[PATH_MAX], real[PATH_MAX];
    if (!image_find(program, found) || !realpath(found, real))
        return NO_LAUNCHER;
    if (strcmp(program, "srun") == 0)
        return SLURM;
    const char *intel = getenv("I_MPI_ROOT");
    char intel_root[PATH_MAX];
    if (intel && realpath(intel, intel_root) && text_starts_with(real, intel_root))
        return INTELMPI;
    return strstr(strrchr(real, '/'), "hydra") ? MPICH : OPENMPI;
}

static enum launcher named_launcher(const char *name)
{
    enum launcher launcher = 0;
    while (launcher < NO_LAUNCHER && strcasecmp(name, launcher_names[launcher]) != 0)
        launcher++;
    if (launcher == NO_LAUNCHER)
        die_usage("--mpi takes slurm, openmpi, mpich or intelmpi, not '%s'", name);
    return launcher;
}

static const char *choose_program(const struct rank_options *options, enum launcher *launcher)
{
    static const char *const programs[] = {"srun",           "mpirun",        "mpiexec",
                                           "mpirun.openmpi", "mpiexec.hydra", "srun"};
    static const char *const usual[] = {"srun", "mpirun", "mpiexec.hydra", "mpirun"};
    enum launcher wanted = options->mpi ? named_launcher(options->mpi) : NO_LAUNCHER;
    /* srun comes first inside an allocation, and last outside. */
    for (size_t i = getenv("SLURM_JOB_ID") ? 0 : 1; i < LENGTH(programs); i++) {
        *launcher = identify(programs[i]);
        if (*launcher != NO_LAUNCHER && (wanted == NO_LAUNCHER || wanted == *launcher))
            return programs[i];
    }
    if (wanted == NO_LAUNCHER)
        die("found no srun, mpirun or mpiexec on the path; load your site's MPI module");
    *launcher = wanted;
    if (!options->dry_run)
        die("found no launcher of %s on the path; load its module, or leave out --mpi",
            options->mpi);
    return usual[wanted];
}

struct launcher_words {
    struct texts words, further;
};

/* Adds an option, unless one of the user's own has `matter` in its name and so overrules it. */
static void offer(struct launcher_words *command, const char *matter, const char *option,
                  const char *value)
{
    for (size_t i = 0; matter && i < command->further.count; i++)
        if (*command->further.items[i] == '-' && strstr(command->further.items[i], matter))
            return;
    texts_add(&command->words, option);
    texts_add(&command->words, value);
}

/* "a:2,b:1"; for Slurm, which wants a name for each rank, "a,a,b". */
static const char *host_list(const struct hosts *hosts, bool repeated)
{
    char *text = NULL;
    size_t size;
    FILE *stream = allocated(open_memstream(&text, &size));
    for (const struct host_entry *host = hosts->items; host < hosts->items + hosts->count; host++)
        for (unsigned i = 0; i < host->ranks && (repeated || !i); i++)
            fprintf(stream, repeated ? ",%s" : ",%s:%u", host->name, host->ranks);
    fclose(stream);
    const char *list = arena_strdup(&lasting, (char *)allocated(text) + 1);
    free(text);
    return list;
}

/* Leaves only the hosts that are needed, each with at most `per_host` slots. */
static void fill_in_turn(struct hosts *hosts, unsigned ranks, unsigned per_host)
{
    size_t used = 0;
    for (uint64_t placed = 0; used < hosts->count && (!ranks || placed < ranks); used++) {
        unsigned *slots = &hosts->items[used].slots;
        *slots = *slots && *slots < per_host ? *slots : per_host;
        if (ranks && placed + *slots > ranks)
            *slots = ranks - (unsigned)placed;
        placed += *slots;
    }
    hosts->count = used;
}

static unsigned add_hosts(struct launcher_words *command, enum launcher launcher, const char *file,
                          unsigned ranks, unsigned per_host)
{
    char *text;
    struct hosts hosts;
    or_die(file_read_text(&lasting, file, HOSTFILE_LIMIT, &text));
    or_die(hosts_parse(&lasting, text, file, &hosts));
    if (per_host)
        fill_in_turn(&hosts, ranks, per_host);
    ranks = (unsigned)or_die(hosts_deal(&hosts, ranks));
    const char *list = host_list(&hosts, launcher == SLURM);
    offer(command, NULL,
          launcher == SLURM     ? "--nodelist"
          : launcher == OPENMPI ? "--host"
                                : "-hosts",
          list);
    if (launcher == SLURM)
        offer(command, "-distribution", "--distribution", "arbitrary");
    return ranks;
}

/* Left alone, a launcher fills the first host of an allocation before it uses the next. */
static unsigned spread_over_allocation(struct launcher_words *command, enum launcher launcher,
                                       unsigned ranks, unsigned per_host)
{
    const char *nodes_text = getenv("SLURM_JOB_NUM_NODES");
    uint64_t nodes;
    if (!nodes_text || !text_to_u64(nodes_text, &nodes) || !nodes)
        nodes = 1;
    ranks = ranks ? ranks : per_host * (unsigned)nodes;
    if (!ranks || nodes < 2 || (!per_host && ranks % nodes))
        return ranks;
    unsigned each = per_host ? per_host : ranks / (unsigned)nodes;
    if (launcher == SLURM)
        offer(command, "-ntasks-per", "--ntasks-per-node", PHRASE("%u", each));
    else if (launcher == OPENMPI)
        offer(command, "-map-by", "--map-by", PHRASE("ppr:%u:node", each));
    else
        offer(command, "-ppn", "-ppn", PHRASE("%u", each));
    return ranks;
}

/* Our placement would replace the launcher's, but the launcher may fail in trying its own. */
static void turn_off_binding(struct launcher_words *command, enum launcher launcher)
{
    if (launcher == SLURM)
        offer(command, "-cpu-bind", "--cpu-bind", "none");
    else if (launcher != INTELMPI)
        offer(command, "-bind-to", launcher == OPENMPI ? "--bind-to" : "-bind-to", "none");
}

static struct texts split_words(const struct texts *texts)
{
    struct texts words = {0};
    for (size_t i = 0; i < texts->count; i++) {
        wordexp_t split;
        if (wordexp(texts->items[i], &split, WRDE_NOCMD) != 0)
            die_usage("--mpi-options takes words as a shell reads them; check the quotes in '%s'",
                      texts->items[i]);
        for (size_t j = 0; j < split.we_wordc; j++)
            texts_add(&words, arena_strdup(&lasting, split.we_wordv[j]));
        wordfree(&split);
    }
    return words;
}

static void add_launcher_options(struct launcher_words *command, enum launcher launcher,
                                 const struct launcher_job *job)
{
    const struct rank_options *options = job->options;
    bool allocated_already =
        getenv("SLURM_JOB_ID") || getenv("PBS_NODEFILE") || getenv("LSB_JOBID");
    unsigned ranks = options->count;
    if (options->hostfile)
        ranks = add_hosts(command, launcher, options->hostfile, ranks, job->per_host);
    else
        ranks = spread_over_allocation(command, launcher, ranks, job->per_host);
    if (ranks)
        offer(command, NULL, "-n", PHRASE("%u", ranks));
    else if (!allocated_already)
        die_usage("outside an allocation, --np or --hostfile must say how many ranks to start");
    /* In an allocation, --cpus-per-task would only take CPUs away from the step. */
    if (launcher == SLURM && options->threads && !allocated_already)
        offer(command, "-cpus-per-task", "--cpus-per-task", PHRASE("%u", options->threads));
    if (job->pool || ranks_want_shares(options, NULL))
        turn_off_binding(command, launcher);
}

char **launcher_command(const struct launcher_job *job)
{
    ranks_check(job->options);
    enum launcher launcher;
    struct launcher_words command = {.further = split_words(&job->options->launcher_options)};
    texts_add(&command.words, choose_program(job->options, &launcher));
    add_launcher_options(&command, launcher, job);
    for (size_t i = 0; i < command.further.count; i++)
        texts_add(&command.words, command.further.items[i]);
    for (size_t i = 0; i < job->rank_command.count; i++)
        texts_add(&command.words, job->rank_command.items[i]);
    APPEND(command.words.items, command.words.count);

    const char *line = allocated(text_shell_line(&lasting, command.words.items));
    if (job->options->dry_run) {
        puts(line);
        exit(finish_stdout(EXIT_SUCCESS));
    }
    say_detail("%s", line);
    return (char **)command.words.items;
}
