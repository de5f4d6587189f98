cluster_sources = files('main.c', 'runner.c', 'world.c')

# Open MPI's compiler and those of the MPICH family all answer -show.
mpicc = find_program(get_option('mpicc'), required: get_option('mpi'))
mpi_compile_args = []
mpi_link_args = []
mpi_rpath = rpath
if mpicc.found()
  foreach word : run_command(mpicc, '-show', check: false).stdout().split()
    if word.startswith('-I')
      mpi_compile_args += ['-isystem', word.substring(2)]
    elif word.startswith('-L') or word.startswith('-l') or word.startswith('-Wl,')
      mpi_link_args += word
    endif
    if word.startswith('-L') and not word.startswith('-L/usr/lib')
      mpi_rpath += word.substring(2)
    endif
  endforeach
endif
mpi = declare_dependency(compile_args: mpi_compile_args, link_args: mpi_link_args)
has_analysers = mpicc.found() and cc.has_function('MPI_Comm_split_type', prefix: '#include <mpi.h>',
  dependencies: mpi)
