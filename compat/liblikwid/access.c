/* LIKWID's configuration, and its calls for register access, which do nothing here. */
#include "layer.h"
#include "likwid.h"

static Likwid_Configuration configuration = {.daemonMode = ACCESSMODE_PERF};

/* Clients size arrays by these, so they are the kernel's limits and not this machine's counts. */
int init_configuration(void)
{
    enum { MOST_CPUS = 8192, MOST_NODES = 1024 };
    LOCK_LAYER();
    configuration.maxNumThreads = MOST_CPUS;
    configuration.maxNumNodes = MOST_NODES;
    return 0;
}

int destroy_configuration(void)
{
    return 0;
}

Configuration_t get_configuration(void)
{
    init_configuration();
    return &configuration;
}

void HPMmode(int mode)
{
    (void)mode;
}

int HPMinit(void)
{
    return 0;
}

int HPMaddThread(int cpu)
{
    LOCK_LAYER();
    const struct cw_machine *machine;
    TRY(layer_machine(&machine));
    return machine_cpu(machine, (unsigned)cpu) ? 0 : -ERANGE;
}

void HPMfinalize(void)
{
}

void perfmon_setVerbosity(int level)
{
    (void)level;
}
