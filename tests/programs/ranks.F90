! Rings and a sum, through mpif.h, the module mpi or the module mpi_f08. A message leads from the
! line with "> name" to the line with "< name".
program ring
#if defined(F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: first, second
#elif defined(MODULE)
  use mpi
  implicit none
  integer :: first, second
#else
  implicit none
  include 'mpif.h'
  integer :: first, second
#endif
  integer :: rank, ranks, next, got, more, total, round, error

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  next = mod(rank + 1, ranks)
  do round = 1, ranks
    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, first, error)
    call MPI_Irecv(more, 1, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, second, error)
    call MPI_Send(rank, 1, MPI_INTEGER, next, 0, MPI_COMM_WORLD, error) ! > first
    call MPI_Wait(first, MPI_STATUS_IGNORE, error) ! < first
    if (round > 1) then
      call MPI_Send(rank, 1, MPI_INTEGER, next, 1, MPI_COMM_WORLD, error) ! > later
      call MPI_Wait(second, MPI_STATUS_IGNORE, error) ! < later
      got = more
      cycle
    end if
    call MPI_Send(rank, 1, MPI_INTEGER, next, 1, MPI_COMM_WORLD, error) ! > once
    call mpi_wait(second, MPI_STATUS_IGNORE, error) ! < once
  end do
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, first, error)
  call MPI_Send(rank, 1, MPI_INTEGER, next, 0, MPI_COMM_WORLD, error) ! > last
  call MPI_Wait(first, &
                MPI_STATUS_IGNORE, error) ! < last
  call MPI_Allreduce(got, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  print '(a, i0)', 'total ', total
  call MPI_Finalize(error)
end program
