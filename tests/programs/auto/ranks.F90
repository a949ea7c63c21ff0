! Two ranks add up their numbers, after a parallel region in a module.
module physics
contains
  subroutine relax(total)
    integer :: total, i
    !$omp parallel do reduction(+:total) num_threads(2)
    do i = 1, 100
      total = total + i
    end do
  end subroutine
end module

program ranks
  use physics
  use BINDING
  integer :: total = 0, both, error
  call MPI_Init(error)
  call relax(total)
  call MPI_Allreduce(total, both, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  print '(i0)', both
  call MPI_Finalize(error)
end program
