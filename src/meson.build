library_sources = []
subdir('base')
subdir('diagnostics')
subdir('distributed')
subdir('otf2')
subdir('input')
subdir('import')
subdir('model')
subdir('graph')
subdir('analysis')
subdir('advice')
subdir('view')
subdir('layout')
subdir('format')
subdir('app')
subdir('cli')

# Each line of these tables names its file, so that a new entry needs no line above.
foreach table : ['import/producers.inc', 'import/readers.inc', 'model/paradigms.inc',
                 'format/formats.inc']
  named = []
  foreach word : import('fs').read(table).split('"')
    if word.endswith('.c') and word not in named
      named += word
      library_sources += files(import('fs').parent(table) / word)
    endif
  endforeach
endforeach

library_sources += files('journal/address_index.c', 'journal/finish.c', 'journal/function_names.c',
  'journal/head.c', 'journal/journal.c', 'journal/site_file.c', 'journal/stamp.c',
  'journal/writers.c')
if libdw.found()
  library_sources += files(
    'journal/archive.c',
    'journal/call_tree.c',
    'journal/cutter.c',
    'journal/debug_info.c',
    'journal/definitions.c',
    'journal/checkpoint.c',
    'journal/event_file.c',
    'journal/events.c',
    'journal/saved_survey.c',
    'journal/thread_writer.c',
    'journal/fortran_lines.c',
    'journal/modules.c',
    'journal/libc_events.c',
    'journal/mpi_events.c',
    'journal/places.c',
    'journal/sampled_functions.c',
    'journal/samples.c',
    'journal/stack_places.c',
    'journal/callers.c',
    'journal/survey.c',
    'journal/bindings.c',
    'journal/unwind_table.c',
    'journal/variables.c',
    'journal/windows.c',
  )
endif

unwinder_sources = files(
  'record/core/mappings.c',
  'record/core/module_map.c',
  'record/core/modules.c',
  'record/core/own_memory.c',
  'record/core/own_stack.c',
  'record/sampling/unwind.c',
)
recorder_sources = unwinder_sources + files(
  'record/core/control.c',
  'record/core/disk_budget.c',
  'record/core/events.c',
  'record/core/finisher.c',
  'record/core/folder.c',
  'record/core/imports.c',
  'record/core/binding.c',
  'record/core/kernel_times.c',
  'record/core/known_calls.c',
  'record/core/lifetime.c',
  'record/core/file_symbols.c',
  'record/core/module_copy.c',
  'record/core/notices.c',
  'record/core/pause.c',
  'record/core/process.c',
  'record/core/sanitizers.c',
  'record/core/site_file.c',
  'record/core/sites.c',
  'record/core/symbols.c',
  'record/core/thread_file.c',
  'record/core/thread_state.c',
  'record/core/window.c',
  'record/openmp/gomp_depend.c',
  'record/openmp/gomp_loops.c',
  'record/openmp/gomp_target.c',
  'record/openmp/gomp_tasks.c',
  'record/openmp/gomp_teams.c',
  'record/openmp/locks.c',
  'record/openmp/kokkos.c',
  'record/openmp/runtime.c',
  'record/openmp/schedules.c',
  'record/openmp/team_size.c',
  'record/openmp/task_stack.c',
  'record/openmp/wrapper.c',
  'record/processes/blocking.c',
  'record/processes/children.c',
  'record/processes/exec.c',
  'record/processes/identity.c',
  'record/processes/origin.c',
  'record/processes/pipes.c',
  'record/processes/reap.c',
  'record/processes/spawn.c',
  'record/mpi/abi.c',
  'record/mpi/awaits.c',
  'record/mpi/comms.c',
  'record/mpi/data_flow.c',
  'record/mpi/epochs.c',
  'record/mpi/library.c',
  'record/mpi/operations.c',
  'record/mpi/parts.c',
  'record/mpi/polls.c',
  'record/mpi/requests.c',
  'record/mpi/skipped.c',
  'record/mpi/wrappers.c',
  'record/sampling/other_signals.c',
  'record/sampling/sample_file.c',
  'record/sampling/sampler.c',
  'record/sampling/timer_signal.c',
  'record/threads/callers.c',
  'record/threads/conditions.c',
  'record/threads/futexes.c',
  'record/threads/held_locks.c',
  'record/threads/locks.c',
  'record/threads/pthreads.c',
  'record/threads/real.c',
  'record/threads/semaphores.c',
  'record/threads/shared_objects.c',
  'record/threads/waiters.c',
  'record/threads/waits.c',
)
if has_ompt
  recorder_sources += files('record/openmp/kmp.c', 'record/openmp/ompt.c')
endif

headers = include_directories('.')
libraries = [otf2, igraph, libarchive, cgraph, gvc, zlib, sqlite, libdw, demangler,
  dependency('threads'), cc.find_library('m', required: false)]

library = declare_dependency(
  link_with: static_library('otter-graph', library_sources, report_page,
    # Else gcc inlines no function that has a name outside its file.
    c_args: cc.get_supported_arguments('-fno-semantic-interposition'),
    include_directories: headers,
    dependencies: libraries,
  ),
  include_directories: headers,
  dependencies: libraries,
)
