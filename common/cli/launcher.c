#include "cli/launcher.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <wordexp.h>

#include "cli/message.h"
#include "launch/hostfile.h"
#include "launch/image.h"
#include "support/file.h"
#include "support/text.h"

enum launcher { SLURM, OPENMPI, MPICH, INTELMPI, NO_LAUNCHER };

enum { HOSTFILE_LIMIT = 16 << 20 };

/* Which launcher a program on the path is: all MPIs call theirs mpirun. */
static enum launcher identify(const char *program)
{
    char found[PATH_MAX], real[PATH_MAX];
    if (!image_find(program, found) || !realpath(found, real))
        return NO_LAUNCHER;
    if (strcmp(program, "srun") == 0)
        return SLURM;
    const char *intel = getenv("I_MPI_ROOT"), *name = strrchr(real, '/');
    char intel_root[PATH_MAX];
    if (intel && realpath(intel, intel_root) && text_starts_with(real, PHRASE("%s/", intel_root)))
        return INTELMPI;
    /* Where no module has set that variable, Intel's own tool beside the launcher tells. */
    if (access(PHRASE("%.*s/impi_info", (int)(name - real), real), X_OK) == 0)
        return INTELMPI;
    return strstr(name, "hydra") ? MPICH : OPENMPI;
}

static enum launcher named_launcher(const char *name)
{
    static const struct {
        const char *name;
        enum launcher launcher;
    } names[] = {{"slurm", SLURM},   {"openmpi", OPENMPI}, {"mpich", MPICH},
                 {"mvapich", MPICH}, {"mvapich2", MPICH},  {"intelmpi", INTELMPI}};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcasecmp(name, names[i].name) == 0)
            return names[i].launcher;
    die_usage("--mpi takes slurm, openmpi, mpich, mvapich or intelmpi, not '%s'", name);
}

/*
 * Intel's mpirun is a script that passes no signal on, so a job would outlive its front end. We
 * start what the script starts, except under the batch systems for which it has more to do.
 */
static const char *bypass_intel_script(const char *program)
{
    static const char *const signs[] = {"PBS_NODEFILE",   "LSB_JOBID",  "PE_HOSTFILE",
                                        "LOADL_HOSTFILE", "QSUB_REQID", "NB_PARALLEL_JOB_HOSTS"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (getenv(signs[i]))
            return program;
    return identify("mpiexec.hydra") == INTELMPI ? "mpiexec.hydra" : program;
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
            return *launcher == INTELMPI ? bypass_intel_script(programs[i]) : programs[i];
    }
    if (wanted == NO_LAUNCHER)
        die("found no srun, mpirun or mpiexec on the path; load your site's MPI module");
    *launcher = wanted;
    if (!options->dry_run)
        die("found no launcher of %s on the path; load its module, or leave out --mpi",
            options->mpi);
    return usual[wanted];
}

/*
 * Whether a launcher might take one of the program's arguments for its own. All split their command
 * at a colon. Open MPI's also reads and rewrites options wherever they stand, and which ones
 * depends on its version; none of them is a single letter.
 */
static bool is_hazard(enum launcher launcher, const char *word)
{
    if (launcher == OPENMPI && *word == '-')
        return strlen(word) > 2 || word[1] == '-';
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

    enum launcher launcher;
    choose_program(options, &launcher);
    bool escaping = false;
    for (char *const *word = program; *word; word++)
        escaping |= is_hazard(launcher, *word);
    if (escaping)
        texts_add(&words, "--escaped");
    if (*program && **program == '-')
        texts_add(&words, "--");
    for (char *const *word = program; *word; word++)
        texts_add(&words, escaping && (is_hazard(launcher, *word) || **word == ESCAPE_MARK)
                              ? PHRASE("%c%s", ESCAPE_MARK, *word)
                              : *word);
    return words;
}

struct launcher_words {
    struct texts words, further;
};

/* Whether one of the user's options has `matter` in its name. */
static bool has_option(const struct texts *words, const char *matter)
{
    for (size_t i = 0; i < words->count; i++)
        if (*words->items[i] == '-' && strstr(words->items[i], matter))
            return true;
    return false;
}

/* Adds an option, unless one of the user's own has `matter` in its name and so overrules it. */
static void offer(struct launcher_words *command, const char *matter, const char *option,
                  const char *value)
{
    if (matter && has_option(&command->further, matter))
        return;
    texts_add(&command->words, option);
    texts_add(&command->words, value);
}

/* "a:2,b:1"; or, with a name for every `per_name` ranks, such as 1, "a,a,b". */
static const char *host_list(const struct hosts *hosts, unsigned per_name)
{
    char *text = NULL;
    size_t size;
    FILE *stream = allocated(open_memstream(&text, &size));
    for (const struct host_entry *host = hosts->items; host < hosts->items + hosts->count; host++)
        for (unsigned i = 0; i < host->ranks; i += per_name ? per_name : host->ranks)
            fprintf(stream, per_name ? ",%s" : ",%s:%u", host->name, host->ranks);
    fclose(stream);
    const char *list = arena_strdup(&lasting, (char *)allocated(text) + 1);
    free(text);
    return list;
}

/* Neither Slurm nor Intel MPI takes "host:N". Intel's -ppn keeps its list short. */
static unsigned ranks_per_name(enum launcher launcher, const struct hosts *hosts)
{
    if (launcher != INTELMPI)
        return launcher == SLURM;
    unsigned each = hosts->items[0].ranks;
    for (size_t i = 1; i < hosts->count; i++)
        if (hosts->items[i].ranks && hosts->items[i].ranks != each)
            return 1;
    return each;
}

/* Gives each host `per_host` slots, but a host with a number no more than it has. */
static void limit_slots(struct hosts *hosts, unsigned per_host)
{
    /* From here on, the file has one line for each host. */
    hosts->line_count = hosts->count;
    for (size_t i = 0; i < hosts->count; i++) {
        struct host_entry *host = &hosts->items[i];
        host->slots = host->is_bare || host->slots > per_host ? per_host : host->slots;
        host->most = host->slots;
        hosts->lines[i] = (struct host_line){i, host->slots};
    }
}

static void size_bare_hosts(struct hosts *hosts, unsigned slots, const char *file)
{
    bool any = false;
    for (struct host_line *line = hosts->lines; line < hosts->lines + hosts->line_count; line++) {
        if (hosts->items[line->host].is_bare) {
            line->slots = hosts->items[line->host].slots = slots;
            any = true;
        }
    }
    if (any)
        say_note("a host with no number in %s gets %u rank%s, as this host would; --np or host:N "
                 "says otherwise",
                 file, slots, slots > 1 ? "s" : "");
}

/* A slot is worth one CPU, so ranks that want more would not fit if they took every slot. */
static bool outgrows_slots(const struct launcher_job *job)
{
    const struct rank_options *options = job->options;
    return !job->per_host &&
           (options->threads > 1 || options->per_domain || options->per_rank || job->pool);
}

static const struct {
    enum host_rules rules;
    const char *list_option, *file_option;
} ways[] = {[SLURM] = {HOST_RULES_SLURM, "--nodelist", "--nodelist"},
            [OPENMPI] = {HOST_RULES_OPEN_MPI, "--host", "--hostfile"},
            [MPICH] = {HOST_RULES_HYDRA, "-hosts", "-machinefile"},
            [INTELMPI] = {HOST_RULES_HYDRA, "-hosts", "-machinefile"}};

static struct hosts read_hosts(const char *file, enum launcher launcher)
{
    char *text;
    struct hosts hosts;
    or_die(file_read_text(&lasting, file, HOSTFILE_LIMIT, &text));
    or_die(hosts_parse(&lasting, text, file, ways[launcher].rules, &hosts));
    return hosts;
}

static unsigned allocated_nodes(void)
{
    const char *text = getenv("SLURM_JOB_NUM_NODES");
    uint64_t nodes;
    return text && text_to_u64(text, &nodes) && nodes && nodes <= INT_MAX ? (unsigned)nodes : 1;
}

struct job_hosts launcher_hosts(const struct rank_options *options)
{
    if (!options->hostfile)
        return (struct job_hosts){.count = allocated_nodes()};
    enum launcher launcher;
    choose_program(options, &launcher);
    struct hosts hosts = read_hosts(options->hostfile, launcher);
    struct job_hosts found = {.count = hosts.is_for_launcher ? 0 : (unsigned)hosts.count};
    for (const struct host_entry *host = hosts.items; host < hosts.items + found.count; host++)
        if (!host->is_bare && (!found.slots || host->slots < found.slots))
            found.slots = host->slots;
    return found;
}

/* Gives the number of ranks, or 0 if the launcher is to work it out. */
static unsigned add_hosts(struct launcher_words *command, enum launcher launcher,
                          const struct launcher_job *job)
{
    const char *file = job->options->hostfile;
    struct hosts hosts = read_hosts(file, launcher);
    unsigned ranks = job->options->count;
    if (hosts.is_for_launcher) {
        if (!ranks && (job->per_host || job->per_bare_host))
            die_usage("only the launcher can read all of %s, so --np must give the ranks", file);
        /* srun takes the name for a file's only if it has a slash. */
        offer(command, NULL, ways[launcher].file_option,
              strchr(file, '/') ? file : PHRASE("./%s", file));
    } else {
        if (job->per_host)
            limit_slots(&hosts, job->per_host);
        else if (job->per_bare_host)
            size_bare_hosts(&hosts, job->per_bare_host, file);
        struct host_demand demand = {ranks, .evenly = outgrows_slots(job),
                                     .oversubscribe =
                                         has_option(&command->further, "-oversubscribe") &&
                                         launcher == OPENMPI};
        ranks = (unsigned)or_die(hosts_deal(&hosts, demand));
        unsigned per_name = ranks_per_name(launcher, &hosts);
        offer(command, NULL, ways[launcher].list_option, host_list(&hosts, per_name));
        if (launcher == INTELMPI)
            offer(command, "-ppn", "-ppn", PHRASE("%u", per_name));
    }
    if (launcher == SLURM)
        offer(command, "-distribution", "--distribution", "arbitrary");
    return ranks;
}

/* Left alone, a launcher fills the first host of an allocation before it uses the next. */
static unsigned spread_over_allocation(struct launcher_words *command, enum launcher launcher,
                                       unsigned ranks, unsigned per_host)
{
    unsigned nodes = allocated_nodes();
    ranks = ranks ? ranks : per_host * nodes;
    if (!ranks || nodes < 2 || (!per_host && ranks % nodes))
        return ranks;
    unsigned each = per_host ? per_host : ranks / nodes;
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

static bool is_in_allocation(void)
{
    return getenv("SLURM_JOB_ID") || getenv("PBS_NODEFILE") || getenv("LSB_JOBID");
}

/* In an allocation, Intel's launcher may put the batch system's layout before its options. */
static bool overrules_layout(const struct launcher_words *command)
{
    static const char *const layout_options[] = {"-ppn", "-perhost", "-host", "-machine"};
    if (!is_in_allocation())
        return false;
    for (size_t i = 0; i < LENGTH(layout_options); i++)
        if (has_option(&command->words, layout_options[i]) ||
            has_option(&command->further, layout_options[i]))
            return true;
    return false;
}

static void add_launcher_options(struct launcher_words *command, enum launcher launcher,
                                 const struct launcher_job *job)
{
    const struct rank_options *options = job->options;
    unsigned ranks = options->count;
    if (options->hostfile)
        ranks = add_hosts(command, launcher, job);
    else
        ranks = spread_over_allocation(command, launcher, ranks, job->per_host);
    if (ranks)
        offer(command, NULL, "-n", PHRASE("%u", ranks));
    else if (!is_in_allocation() && !options->hostfile)
        die_usage("outside an allocation, --np or --hostfile must say how many ranks to start");
    /* In an allocation, --cpus-per-task would only take CPUs away from the step. */
    if (launcher == SLURM && options->threads && !is_in_allocation())
        offer(command, "-cpus-per-task", "--cpus-per-task", PHRASE("%u", options->threads));
    if (job->pool || ranks_want_shares(options, NULL))
        turn_off_binding(command, launcher);
    /* Intel's launcher may try ssh inside a Slurm job. Its script prevents that, and so do we. */
    if (launcher == INTELMPI && getenv("SLURM_JOB_ID") && !getenv("I_MPI_HYDRA_BOOTSTRAP") &&
        !getenv("I_MPI_HYDRA_BOOTSTRAP_EXEC"))
        offer(command, "-bootstrap", "-bootstrap", "slurm");
}

bool launcher_needs_capacity(const struct rank_options *options)
{
    return options->hostfile && !options->count && (options->per_domain || options->per_rank);
}

char **launcher_command(const struct launcher_job *job)
{
    ranks_check(job->options);
    enum launcher launcher;
    struct launcher_words command = {.further = split_words(&job->options->launcher_options)};
    texts_add(&command.words, choose_program(job->options, &launcher));
    add_launcher_options(&command, launcher, job);
    struct texts words = {0};
    if (launcher == INTELMPI && overrules_layout(&command)) {
        texts_add(&words, "env");
        texts_add(&words, "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0");
    }
    const struct texts *parts[] = {&command.words, &command.further, &job->rank_command};
    for (size_t part = 0; part < LENGTH(parts); part++)
        for (size_t i = 0; i < parts[part]->count; i++)
            texts_add(&words, parts[part]->items[i]);
    APPEND(words.items, words.count);

    const char *line = allocated(text_shell_line(&lasting, words.items));
    if (job->options->dry_run)
        puts(line);
    else
        say_detail("%s", line);
    return (char **)words.items;
}
