/* ranks MS0 MS1 [CALLS]: the two ranks nap that long, meet, and then make that many short calls. */
#include <mpi.h>

#include "work.h"

enum { PAGES = 1000 };

int main(int argc, char **argv)
{
    int rank, size, other = -1, sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    touch_pages(PAGES);
    usleep(1000 * (unsigned)number_argument(argc, argv, 1 + rank, 0));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 7, &other, 1, MPI_INT, MPI_ANY_SOURCE, 7,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&other, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (uint64_t i = number_argument(argc, argv, 3, 0); i; i--)
        MPI_Iprobe(MPI_ANY_SOURCE, 8, MPI_COMM_WORLD, &other, MPI_STATUS_IGNORE);
    if (rank == 0)
        printf("%d\n", sum);
    return MPI_Finalize();
}
