/* Where a region comes from. All but the program's own are automatic: an adapter marks them. */
#pragma once

enum origin {
    ORIGIN_PROGRAM,
    ORIGIN_OPENMP,       /* the work of a parallel region, without its waiting */
    ORIGIN_MPI,          /* a function */
    ORIGIN_MPI_START_UP, /* MPI_Init or MPI_Finalize, which the efficiencies leave out */
    ORIGIN_OUTSIDE_MPI,  /* what the run has beyond all of MPI's regions */
    ORIGIN_KOKKOS,
    ORIGIN_COUNT
};
