#include "support/job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "support/text.h"

static const char *first_set(const char *const *names)
{
    for (; *names; names++) {
        const char *value = secure_getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}

const char *job_host(struct arena *arena)
{
    /* Slurm's name for the node is the one that its users know and can ask for. */
    const char *node = secure_getenv("SLURMD_NODENAME");
    if (node && *node && job_member().number >= 0 && !secure_getenv("OMPI_COMM_WORLD_RANK") &&
        !secure_getenv("MPI_LOCALRANKID"))
        return text_printable(arena, node);
    struct utsname system;
    uname(&system);
    system.nodename[strcspn(system.nodename, ".")] = '\0';
    return text_printable(arena, system.nodename);
}

const char *job_id(void)
{
    return first_set((const char *[]){"SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID", "LSB_JOBID",
                                      "LOADL_STEP_ID", NULL});
}

const char *job_launch_id(struct arena *arena)
{
    const char *space = secure_getenv("PMIX_NAMESPACE"), *step = secure_getenv("SLURM_STEP_ID");
    if (secure_getenv("OMPI_COMM_WORLD_RANK"))
        return space ? text_printable(arena, space) : NULL;
    /* Hydra's ranks need not share a step, as it may start its proxies in several. */
    if (!step || !job_id() || secure_getenv("MPI_LOCALRANKID"))
        return NULL;
    const char *id = arena_printf(arena, "%s.%s", job_id(), step);
    return id ? text_printable(arena, id) : NULL;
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

static struct rank slurm_member(void)
{
    struct rank rank = {number_in("SLURM_PROCID"), number_in("SLURM_LOCALID"),
                        count_in("SLURM_STEP_NUM_TASKS"), slurm_local_count()};
    /* The shell that salloc opens on a node has a step of its own, with a reserved id. */
    const char *step = secure_getenv("SLURM_STEP_ID");
    bool is_shell = step && strcmp(step, "4294967290") == 0;
    /* A batch script is told that it is task 0 of all the job's, though it runs alone. */
    bool in_step = rank.count || step;
    if (rank.number == 0 && (!in_step || is_shell) && secure_getenv("SLURM_JOB_ID"))
        return (struct rank){.number = -1, .local_number = -1};
    rank.count = rank.count ? rank.count : count_in("SLURM_NTASKS");
    return rank;
}

struct rank job_member(void)
{
    /* Slurm comes last: under an mpirun in its jobs, its variables describe mpirun's daemons. */
    static const char *const launchers[][4] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_SIZE",
         "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_SIZE",
         "MV2_COMM_WORLD_LOCAL_SIZE"},
        {"PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE", "MPI_LOCALNRANKS"},
    };
    for (size_t i = 0; i < LENGTH(launchers); i++) {
        const char *const *names = launchers[i];
        struct rank rank = {number_in(names[0]), number_in(names[1]), count_in(names[2]),
                            count_in(names[3])};
        /* srun sets PMI_RANK too, and tells the rest its own way. */
        if (rank.number >= 0 &&
            (rank.local_number >= 0 || rank.number != number_in("SLURM_PROCID")))
            return rank;
    }
    return number_in("SLURM_PROCID") >= 0 ? slurm_member()
                                          : (struct rank){.number = -1, .local_number = -1};
}
