/*
 * A rank inherits the variables of every launcher above it: under an mpirun in a Slurm job, Slurm's
 * variables describe mpirun's daemon. So we first find the launcher that started this process, and
 * then read that launcher's variables alone.
 */
#include "support/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/file.h"
#include "support/text.h"

static const struct rank no_rank = {.number = -1, .local_number = -1};

/* The variables in which a launcher tells a rank about itself; NULL where it has none. */
struct rank_variables {
    const char *sign; /* only this launcher sets it, whereas several imitate PMI_RANK and PALS_* */
    const char *number, *local_number, *count, *local_count;
    const char *host_count, *launch_id;
};

/* Those that can run inside another's job come before it. Slurm comes after all of them. */
static const struct rank_variables launchers[] = {
    {.sign = "OMPI_COMM_WORLD_RANK",
     .number = "OMPI_COMM_WORLD_RANK",
     .local_number = "OMPI_COMM_WORLD_LOCAL_RANK",
     .count = "OMPI_COMM_WORLD_SIZE",
     .local_count = "OMPI_COMM_WORLD_LOCAL_SIZE",
     .launch_id = "PMIX_NAMESPACE"},
    {.sign = "MV2_COMM_WORLD_RANK",
     .number = "MV2_COMM_WORLD_RANK",
     .local_number = "MV2_COMM_WORLD_LOCAL_RANK",
     .count = "MV2_COMM_WORLD_SIZE",
     .local_count = "MV2_COMM_WORLD_LOCAL_SIZE"},
    /* Hydra, the launcher of MPICH, Intel MPI and MVAPICH: with -pmi-port, and as usual. */
    {.sign = "MPI_LOCALRANKID",
     .number = "PMI_ID",
     .local_number = "MPI_LOCALRANKID",
     .local_count = "MPI_LOCALNRANKS"},
    {.sign = "MPI_LOCALRANKID",
     .number = "PMI_RANK",
     .local_number = "MPI_LOCALRANKID",
     .count = "PMI_SIZE",
     .local_count = "MPI_LOCALNRANKS"},
    {.sign = "FLUX_TASK_RANK",
     .number = "FLUX_TASK_RANK",
     .local_number = "FLUX_TASK_LOCAL_ID",
     .count = "FLUX_JOB_SIZE",
     .host_count = "FLUX_JOB_NNODES",
     .launch_id = "FLUX_JOB_ID"},
    {.sign = "PALS_LOCAL_SIZE",
     .number = "PALS_RANKID",
     .local_number = "PALS_LOCAL_RANKID",
     .count = "PMI_SIZE",
     .local_count = "PALS_LOCAL_SIZE",
     .launch_id = "PALS_APID"},
};

/* What is left to read where none of those started us. srun may set these too. */
static const struct rank_variables common_variables[] = {
    {.number = "PALS_RANKID",
     .local_number = "PALS_LOCAL_RANKID",
     .count = "PMI_SIZE",
     .local_count = "PMI_LOCAL_SIZE",
     .launch_id = "PALS_APID"},
    {.number = "PMI_RANK",
     .local_number = "PMI_LOCAL_RANK",
     .count = "PMI_SIZE",
     .local_count = "PMI_LOCAL_SIZE"},
    {.number = "PMIX_RANK", .launch_id = "PMIX_NAMESPACE"},
};

static const char *first_set(const char *const *names)
{
    for (; *names; names++) {
        const char *value = secure_getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}

static int number_in(const char *name)
{
    const char *text = name ? secure_getenv(name) : NULL;
    uint64_t number;
    return text && text_to_u64(text, &number) && number < MOST_RANKS ? (int)number : -1;
}

static unsigned count_in(const char *name)
{
    int count = number_in(name);
    return count < 0 ? 0 : (unsigned)count;
}

/* NULL if srun started this process, or no launcher did. */
static const struct rank_variables *own_launcher(void)
{
    for (size_t i = 0; i < LENGTH(launchers); i++)
        if (number_in(launchers[i].sign) >= 0 && number_in(launchers[i].number) >= 0)
            return &launchers[i];
    for (size_t i = 0; i < LENGTH(common_variables); i++) {
        int number = number_in(common_variables[i].number);
        if (number >= 0)
            return number == number_in("SLURM_PROCID") ? NULL : &common_variables[i];
    }
    return NULL;
}

static struct rank read_rank(const struct rank_variables *names)
{
    struct rank rank = {number_in(names->number), number_in(names->local_number),
                        count_in(names->count), count_in(names->local_count)};
    /* Ranks need not be spread evenly, so only these cases tell how many are on this host. */
    unsigned hosts = count_in(names->host_count);
    if (!rank.local_count && hosts == 1)
        rank.local_count = rank.count;
    else if (!rank.local_count && rank.count && (rank.count == hosts || rank.count == 1))
        rank.local_count = 1;
    if (rank.local_number < 0 && rank.local_count == 1)
        rank.local_number = 0;
    return rank;
}

/* This node's entry in a list such as "2(x3),1". */
static unsigned slurm_local_count(void)
{
    const char *list =
        first_set((const char *[]){"SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE", NULL});
    unsigned long node = count_in("SLURM_NODEID");
    for (char *end; list; list = strchr(end, ','), list += list != NULL) {
        unsigned long tasks = strtoul(list, &end, 10);
        unsigned long nodes = text_starts_with(end, "(x") ? strtoul(end + 2, &end, 10) : 1;
        if (node < nodes)
            return tasks < MOST_RANKS ? (unsigned)tasks : 0;
        node -= nodes;
    }
    return 0;
}

/*
 * A batch script and the shell of salloc are told that they are task 0 of all the job's, though
 * they run alone. They have no step id, or a reserved one that Slurm prints as -5 or as 4294967291.
 */
static bool is_job_script(void)
{
    const uint64_t last_ordinary_step = 0xfffffff0;
    const char *step = secure_getenv("SLURM_STEP_ID");
    uint64_t id;
    if (!step)
        return secure_getenv("SLURM_JOB_ID") && !count_in("SLURM_STEP_NUM_TASKS");
    return !text_to_u64(step, &id) || id > last_ordinary_step;
}

/*
 * Whether this command was typed into the shell of `srun --pty`, which is task 0 of its step. The
 * tasks of an srun that is typed there inherit SLURM_PTY_PORT, but they have no terminal.
 */
static bool is_typed_into_shell(void)
{
    enum { TERMINAL_FIELD = 7 };
    int task = number_in("SLURM_TASK_PID");
    if (!secure_getenv("SLURM_PTY_PORT") || task == getpid())
        return false;
    char path[32], stat[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", task);
    return !file_read_start(path, stat, sizeof stat) || text_stat_field(stat, TERMINAL_FIELD);
}

static struct rank slurm_member(void)
{
    struct rank rank = {number_in("SLURM_PROCID"), number_in("SLURM_LOCALID"),
                        count_in("SLURM_STEP_NUM_TASKS"), slurm_local_count()};
    if (rank.number < 0 || (rank.number == 0 && (is_job_script() || is_typed_into_shell())))
        return no_rank;
    rank.count = rank.count ? rank.count : count_in("SLURM_NTASKS");
    return rank;
}

struct rank job_member(void)
{
    const struct rank_variables *launcher = own_launcher();
    return launcher ? read_rank(launcher) : slurm_member();
}

bool host_is_loopback(const char *name)
{
    return strcasecmp(name, "localhost") == 0 || strcasecmp(name, "localhost.localdomain") == 0 ||
           (text_starts_with(name, "127.") && !name[strspn(name, "0123456789.")]);
}

const char *job_host(struct arena *arena)
{
    /* Slurm's name for the node is the one that its users know and can ask for. */
    const char *node = secure_getenv("SLURMD_NODENAME");
    if (node && *node && !own_launcher() && slurm_member().number >= 0)
        return text_printable(arena, node);
    struct utsname system;
    uname(&system);
    system.nodename[strcspn(system.nodename, ".")] = '\0';
    return text_printable(arena, system.nodename);
}

const char *job_id(void)
{
    return first_set((const char *[]){"SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID", "LSB_JOBID",
                                      "LOADL_STEP_ID", "FLUX_JOB_ID", NULL});
}

const char *job_launch_id(struct arena *arena)
{
    const struct rank_variables *launcher = own_launcher();
    const char *step = secure_getenv("SLURM_STEP_ID"), *id = NULL;
    /* Another launcher's ranks need not share a step, as it may start its daemons in several. */
    if (launcher && launcher->launch_id)
        id = secure_getenv(launcher->launch_id);
    else if (!launcher && step && job_id())
        id = arena_printf(arena, "%s.%s", job_id(), step);
    return id ? text_printable(arena, id) : NULL;
}
