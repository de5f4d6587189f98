test_headers = include_directories('support')

support = declare_dependency(
  link_with: static_library('test-support',
    files(
      'support/archive.c',
      'support/graph_checks.c',
      'support/libotf2_events.c',
      'support/oracle.c',
      'support/otter_openmp.c',
      'support/otter_task_graph.c',
      'support/program.c',
      'support/random_archive.c',
      'support/random_ranks.c',
      'support/waiting_ranks.c',
      'support/ranks.c',
      'support/raw_events.c',
      'support/schedule.c',
      'support/scorep.c',
      'support/shapes.c',
      'support/thread_analysers.c',
      'support/tracers.c',
    ),
    dependencies: library,
  ),
  include_directories: test_headers,
  dependencies: library,
)

test_environment = {
  'OG_TEST_TRACES': meson.current_source_dir() / 'traces',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.txt',
  'ASAN_OPTIONS': 'exitcode=99:allocator_may_return_null=1',
  'TSAN_OPTIONS': 'exitcode=99:halt_on_error=1:suppressions=' + meson.current_source_dir() / 'races.txt',
  'UBSAN_OPTIONS': 'exitcode=99:halt_on_error=1:print_stacktrace=1',
}

unit_tests = ['analysers', 'analysis', 'base', 'clocks', 'damage', 'decoder', 'dependences', 'faults', 'folds', 'formats',
  'frames', 'function_changes', 'messages', 'mpi_waits', 'paradigms', 'random_programs', 'random_ranks', 'references',
  'graph', 'threads', 'trends', 'verdict', 'views', 'work']
foreach name : unit_tests
  test(name,
    executable('test_' + name, 'unit' / name + '.c', dependencies: [support, cmocka]),
    env: test_environment,
    timeout: 300,
  )
endforeach

test('unwind',
  executable('test_unwind', 'unit/unwind.c', unwinder_sources,
    c_args: ['-fno-sanitize=all', '-fasynchronous-unwind-tables'],
    link_args: ['-fno-sanitize=all'] + unwinder_link_args,
    include_directories: headers,
    dependencies: [cmocka, dependency('threads'), cc.find_library('dl', required: false)],
  ),
)

failing_worker = shared_module('failing-worker', 'support/failing_worker.c',
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: cc.find_library('dl', required: false),
)
api_tests = {'api': [], 'api_memory': ['support/scarce_memory.c'], 'api_processes': []}
foreach name, sources : public_library.found() ? api_tests : {}
  test(name,
    executable('test_' + name, 'unit' / name + '.c', sources,
      c_args: '-DOG_FAILING_WORKER="@0@"'.format(failing_worker.full_path()),
      dependencies: [public_library, support, cmocka]),
    depends: library_files + failing_worker,
    env: test_environment,
    timeout: 300,
  )
endforeach

if get_option('fuzzer')
  foreach name, max_length : {'bytes': 8000, 'events': 600}
    test('fuzz_' + name,
      executable('fuzz_' + name, 'fuzz' / name + '.c', 'fuzz/pipeline.c',
        dependencies: support,
        link_args: '-fsanitize=fuzzer',
      ),
      # The entropic schedule would take twenty times as long as the runs themselves.
      # libFuzzer's own status for a crash is 77, which meson takes for a skipped test.
      args: ['-seed=1', '-runs=2000', '-entropic=0', '-len_control=0',
        '-max_len=@0@'.format(max_length), '-error_exitcode=99'],
      env: test_environment,
      timeout: 600,
    )
  endforeach
endif

write_trace = executable('write-trace', 'support/write_trace.c', dependencies: support)

unknown_calls = executable('unknown-calls', 'support/unknown_calls.c',
  '../src/record/core/known_calls.c', '../src/record/core/modules.c', '../src/record/core/symbols.c',
  include_directories: headers,
  dependencies: cc.find_library('dl', required: false),
)

python_modules = ['networkx', 'otf2', 'pytest', 'selenium', 'xdist']
# Debian's modules belong to the system's Python, which need not be first on the PATH.
python = import('python').find_installation('/usr/bin/python3', modules: python_modules,
  required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: python_modules,
    required: get_option('tests'))
endif
if python.found()
  cli = meson.current_source_dir() / 'cli'
  cli_tests = [cli]
  if get_option('b_sanitize') == 'thread'
    # ThreadSanitizer is slow, and has nothing to say about the other tests.
    cli_tests = [cli / 'test_threads.py']
  elif get_option('b_sanitize') != 'none'
    # These test scripts, or the recorder inside a program, which no build sanitizes.
    foreach name : ['bundle', 'layers', 'record_harmless', 'record_pthreads', 'record_random',
        'record_room']
      cli_tests += '--ignore=@0@/test_@1@.py'.format(cli, name)
    endforeach
  endif
  test('command', python,
    args: ['-B', '-m', 'pytest', '-v', '-p', 'no:cacheprovider', '--numprocesses', 'auto',
      cli_tests],
    depends: [otter_graph, write_trace, unknown_calls] + recorder + otter_graph_mpi + library_files,
    env: test_environment + {
      'OG_TEST_COMMAND': otter_graph.full_path(),
      'OG_TEST_WRITER': write_trace.full_path(),
      'OG_TEST_SANITIZERS': get_option('b_sanitize'),
    },
    priority: 1,
    timeout: 1200,
  )
endif
