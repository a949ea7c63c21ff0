/*
 * A region for each MPI function. The calls go on to the next library that has the same name, so
 * this needs no MPI's headers, and a tool behind us still gets them.
 */
#include <dlfcn.h>
#include <string.h>

#include "base.h"
#include "lookup.h"
#include "mpi_functions.h"
#include "support/macros.h"

/* Fortran's forms may call those of C, and MPI may call itself. */
static PER_THREAD bool is_in_mpi;

__attribute__((noinline)) static word call(wrapped *real, struct automatic_region *region,
                                           const word *w)
{
    bool is_outermost = !is_in_mpi;
    is_in_mpi = true;
    if (is_outermost)
        MARKERS->start(region, false);
    word result = real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                       w[12], w[13]);
    if (is_outermost)
        MARKERS->stop(region);
    is_in_mpi = !is_outermost;
    return result;
}

/* A thread's calls of one function that polls. */
struct polling {
    unsigned allowed, unmarked;
};

__attribute__((noinline)) static word call_poll(wrapped *real, struct automatic_region *region,
                                                struct polling *polling, const word *w)
{
    word result = call(real, region, w);
    if (!is_in_mpi)
        *polling = (struct polling){MARKERS->add_unmarked(region, polling->unmarked), 0};
    return result;
}

#define REGION(name, origin)                                                                       \
    static struct automatic_region region_##name = {"mpi:MPI_" #name, origin, 0};
#define FORMS(wrapper, name, fortran)                                                              \
    wrapper(MPI_##name, name) wrapper(mpi_##fortran##_, name) wrapper(mpi_##fortran##_f08_, name)
#define REAL(symbol) lookup(&real, #symbol, __builtin_return_address(0))

#define WRAPPER(symbol, name)                                                                      \
    EXPORTED word symbol(WORDS);                                                                   \
    word symbol(WORDS)                                                                             \
    {                                                                                              \
        static wrapped *real;                                                                      \
        return call(REAL(symbol), &region_##name, (const word[]){PASSED});                         \
    }

/* Only C's form may go unmarked, since Fortran's could reach it and count twice. */
#define POLL(name, fortran)                                                                        \
    REGION(name, ORIGIN_MPI)                                                                       \
    static PER_THREAD struct polling polling_##name;                                               \
    EXPORTED word MPI_##name(word w0, word w1, word w2, word w3, word w4, word w5);                \
    word MPI_##name(word w0, word w1, word w2, word w3, word w4, word w5)                          \
    {                                                                                              \
        static wrapped *real;                                                                      \
        if (polling_##name.unmarked == polling_##name.allowed || is_in_mpi)                        \
            return call_poll(REAL(MPI_##name), &region_##name, &polling_##name,                    \
                             (const word[14]){w0, w1, w2, w3, w4, w5});                            \
        polling_##name.unmarked++;                                                                 \
        return ((poller *)(void *)LOAD(real))(w0, w1, w2, w3, w4, w5);                             \
    }                                                                                              \
    WRAPPER(mpi_##fortran##_, name)                                                                \
    WRAPPER(mpi_##fortran##_f08_, name)

/* Its arguments fit into registers, so a call that is not marked is only a jump. */
typedef word poller(word, word, word, word, word, word);
MPI_POLLS(POLL)

static void add_last_polls(void)
{
#define ADD_LAST(name, fortran)                                                                    \
    if (polling_##name.unmarked)                                                                   \
        MARKERS->add_unmarked(&region_##name, polling_##name.unmarked);                            \
    polling_##name = (struct polling){0};
    MPI_POLLS(ADD_LAST)
}

#define START_UP_WRAPPER(symbol, name)                                                             \
    EXPORTED word symbol(WORDS);                                                                   \
    word symbol(WORDS)                                                                             \
    {                                                                                              \
        static wrapped *real;                                                                      \
        add_last_polls();                                                                          \
        return call(REAL(symbol), &region_##name, (const word[]){PASSED});                         \
    }

#define START_UP(name, fortran)                                                                    \
    REGION(name, ORIGIN_MPI_START_UP) FORMS(START_UP_WRAPPER, name, fortran)
#define OTHER(name, fortran) REGION(name, ORIGIN_MPI) FORMS(WRAPPER, name, fortran)
#define WITH_BUFFER(name, fortran)                                                                 \
    OTHER(name, fortran)                                                                           \
    WRAPPER(MPI_##name##_c, name)                                                                  \
    WRAPPER(mpi_##fortran##_f08ts_, name)

MPI_START_UP(START_UP)
MPI_OTHERS(OTHER)
MPI_WITH_BUFFERS(WITH_BUFFER)

/* A tool is whatever has a function of MPI's but not its PMPI form. */
static void look_for_tool(const char *pmpi_name)
{
    const char *name = pmpi_name + 1, *own = file_at(&region_Init);
    const char *first = file_at(dlsym(RTLD_DEFAULT, name)), *next = file_at(dlsym(RTLD_NEXT, name));
    if (strcmp(first, own) != 0)
        MARKERS->meet_obstacle(OBSTACLE_PMPI_TOOL_AHEAD, first);
    else if (*next && strcmp(next, file_at(dlsym(RTLD_DEFAULT, pmpi_name))) != 0)
        MARKERS->meet_obstacle(OBSTACLE_PMPI_TOOL_BEHIND, next);
}

/* No tool leaves out all of these. */
__attribute__((constructor)) static void look_for_tools(void)
{
    static const char *const names[] = {"PMPI_Init",     "PMPI_Finalize", "PMPI_Send",
                                        "PMPI_Recv",     "PMPI_Waitall",  "PMPI_Barrier",
                                        "PMPI_Allreduce"};
    for (size_t i = 0; i < LENGTH(names) && dlsym(RTLD_DEFAULT, names[i]); i++)
        look_for_tool(names[i]);
    dlerror();
}
