! A ring and a sum, through mpif.h, the module mpi or the module mpi_f08.
program ring
#if defined(F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
#elif defined(MODULE)
  use mpi
  implicit none
  integer :: request
#else
  implicit none
  include 'mpif.h'
  integer :: request
#endif
  integer :: rank, ranks, got, total, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, error)
  call MPI_Send(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), 0, MPI_COMM_WORLD, error) ! > ring
  call MPI_Wait(request, MPI_STATUS_IGNORE, error) ! < ring
  call MPI_Allreduce(got, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  print '(a, i0)', 'total ', total
  call MPI_Finalize(error)
end program
