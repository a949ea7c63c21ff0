/* The MPI functions that communicate or wait, by their names in C and in Fortran. */
#pragma once

/* clang-format off */
#define MPI_START_UP(X)                                                                            \
    X(Init, init) X(Init_thread, init_thread) X(Finalize, finalize)

/* These have a second form for large counts, and one for Fortran's array sections. */
#define MPI_WITH_BUFFERS(X)                                                                        \
    X(Send, send) X(Bsend, bsend) X(Ssend, ssend) X(Rsend, rsend) X(Recv, recv)                    \
    X(Sendrecv, sendrecv) X(Sendrecv_replace, sendrecv_replace) X(Isend, isend) X(Ibsend, ibsend)  \
    X(Issend, issend) X(Irsend, irsend) X(Irecv, irecv) X(Mrecv, mrecv) X(Imrecv, imrecv)          \
    X(Bcast, bcast) X(Reduce, reduce) X(Allreduce, allreduce) X(Reduce_scatter, reduce_scatter)    \
    X(Reduce_scatter_block, reduce_scatter_block) X(Scan, scan) X(Exscan, exscan)                  \
    X(Gather, gather) X(Gatherv, gatherv) X(Allgather, allgather) X(Allgatherv, allgatherv)        \
    X(Scatter, scatter) X(Scatterv, scatterv) X(Alltoall, alltoall) X(Alltoallv, alltoallv)        \
    X(Alltoallw, alltoallw) X(Neighbor_allgather, neighbor_allgather)                              \
    X(Neighbor_allgatherv, neighbor_allgatherv) X(Neighbor_alltoall, neighbor_alltoall)            \
    X(Neighbor_alltoallv, neighbor_alltoallv) X(Neighbor_alltoallw, neighbor_alltoallw)            \
    X(Ibcast, ibcast) X(Ireduce, ireduce) X(Iallreduce, iallreduce)                                \
    X(Ireduce_scatter, ireduce_scatter) X(Ireduce_scatter_block, ireduce_scatter_block)            \
    X(Iscan, iscan) X(Iexscan, iexscan) X(Igather, igather) X(Igatherv, igatherv)                  \
    X(Iallgather, iallgather) X(Iallgatherv, iallgatherv) X(Iscatter, iscatter)                    \
    X(Iscatterv, iscatterv) X(Ialltoall, ialltoall) X(Ialltoallv, ialltoallv)                      \
    X(Ialltoallw, ialltoallw) X(Ineighbor_allgather, ineighbor_allgather)                          \
    X(Ineighbor_allgatherv, ineighbor_allgatherv) X(Ineighbor_alltoall, ineighbor_alltoall)        \
    X(Ineighbor_alltoallv, ineighbor_alltoallv) X(Ineighbor_alltoallw, ineighbor_alltoallw)        \
    X(Put, put) X(Get, get) X(Accumulate, accumulate) X(Get_accumulate, get_accumulate)            \
    X(Rput, rput) X(Rget, rget) X(Raccumulate, raccumulate) X(Rget_accumulate, rget_accumulate)    \
    X(Win_create, win_create) X(Win_allocate, win_allocate)                                        \
    X(Win_allocate_shared, win_allocate_shared) X(File_read, file_read)                            \
    X(File_read_at, file_read_at) X(File_read_all, file_read_all)                                  \
    X(File_read_at_all, file_read_at_all) X(File_read_shared, file_read_shared)                    \
    X(File_read_ordered, file_read_ordered) X(File_write, file_write)                              \
    X(File_write_at, file_write_at) X(File_write_all, file_write_all)                              \
    X(File_write_at_all, file_write_at_all) X(File_write_shared, file_write_shared)                \
    X(File_write_ordered, file_write_ordered)

#define MPI_POLLS(X)                                                                               \
    X(Iprobe, iprobe) X(Improbe, improbe) X(Test, test) X(Testall, testall) X(Testany, testany)    \
    X(Testsome, testsome)

#define MPI_OTHERS(X)                                                                              \
    X(Probe, probe) X(Mprobe, mprobe) X(Wait, wait) X(Waitall, waitall) X(Waitany, waitany)        \
    X(Waitsome, waitsome) X(Start, start) X(Startall, startall) X(Barrier, barrier)                \
    X(Ibarrier, ibarrier) X(Comm_dup, comm_dup) X(Comm_split, comm_split)                          \
    X(Comm_split_type, comm_split_type) X(Comm_create, comm_create)                                \
    X(Comm_create_group, comm_create_group) X(Cart_create, cart_create) X(Cart_sub, cart_sub)      \
    X(Dist_graph_create, dist_graph_create)                                                        \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent)                                      \
    X(Intercomm_create, intercomm_create) X(Intercomm_merge, intercomm_merge)                      \
    X(Fetch_and_op, fetch_and_op) X(Compare_and_swap, compare_and_swap) X(Win_fence, win_fence)    \
    X(Win_start, win_start) X(Win_complete, win_complete) X(Win_post, win_post)                    \
    X(Win_wait, win_wait) X(Win_lock, win_lock) X(Win_unlock, win_unlock)                          \
    X(Win_lock_all, win_lock_all) X(Win_unlock_all, win_unlock_all) X(Win_flush, win_flush)        \
    X(Win_flush_all, win_flush_all) X(Win_flush_local, win_flush_local)                            \
    X(Win_flush_local_all, win_flush_local_all) X(Win_free, win_free) X(File_open, file_open)      \
    X(File_close, file_close) X(File_sync, file_sync) X(File_set_view, file_set_view)
/* clang-format on */
