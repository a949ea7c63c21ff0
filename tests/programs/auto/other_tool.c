/* Somebody else's tool for OpenMP and for MPI, which says on stdout that it ran. */
#include <stdio.h>

struct ompt_tool {
    int (*initialize)(void);
    void (*finalize)(void);
    void *data;
};

struct ompt_tool *ompt_start_tool(void);
int MPI_Finalize(void), MPI_Win_post(void);
__attribute__((weak)) int PMPI_Finalize(void);

static int initialize(void)
{
    return puts("other tool");
}

static void finalize(void)
{
}

struct ompt_tool *ompt_start_tool(void)
{
    static struct ompt_tool tool = {initialize, finalize, NULL};
    return &tool;
}

int MPI_Finalize(void)
{
    puts("other tool");
    return PMPI_Finalize();
}

/* An MPI function that takes no time, for the benchmark. */
int MPI_Win_post(void)
{
    return 0;
}
