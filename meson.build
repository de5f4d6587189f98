project('otter-graph', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'debug=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DOG_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wformat=2', '-Wstrict-prototypes',
                             '-Wmissing-prototypes', '-Wvla', '-Wwrite-strings'),
  language: 'c',
)

if get_option('fuzzer')
  # A call at every comparison would slow all tests of this build, and the fuzzers have seeds.
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-coverage=trace-cmp',
    language: 'c')
endif

# Folders outside the loader's own go into the rpath, so that no LD_LIBRARY_PATH is needed.
library_folders = []
otf2 = dependency('otf2', version: '>= 3.0', method: 'pkg-config', include_type: 'system',
  required: false)
if not otf2.found()
  otf2_config = find_program('otf2-config', version: '>= 3.0')
  otf2_link_args = []
  foreach option : ['--ldflags', '--libs']
    otf2_link_args += run_command(otf2_config, option, check: true).stdout().split()
  endforeach
  foreach argument : otf2_link_args
    library_folders += argument.startswith('-L') ? [argument.substring(2)] : []
  endforeach
  otf2 = declare_dependency(
    compile_args: run_command(otf2_config, '--cppflags', check: true).stdout().split(),
    link_args: otf2_link_args,
  )
endif
igraph = dependency('igraph', version: '>= 0.10', include_type: 'system')
zlib = dependency('zlib')
libarchive = dependency('libarchive', method: 'pkg-config', include_type: 'system',
  required: get_option('libarchive'))
cgraph = dependency('libcgraph', include_type: 'system', required: get_option('graphviz'))
gvc = dependency('libgvc', include_type: 'system', required: get_option('graphviz'))
microhttpd = dependency('libmicrohttpd', method: 'pkg-config', include_type: 'system',
  required: get_option('explore'))
sqlite = dependency('sqlite3', include_type: 'system', required: get_option('sqlite'))
libdw = dependency('libdw', required: get_option('recorder'))

# omp-tools.h lies among clang's own headers, where gcc does not look.
ompt_arguments = []
clang = find_program('clang', required: false)
if clang.found() and not cc.has_header('omp-tools.h')
  ompt_arguments = ['-idirafter',
    run_command(clang, '-print-resource-dir', check: true).stdout().strip() / 'include']
endif
has_ompt = libdw.found() and cc.has_header('omp-tools.h', args: ompt_arguments)

foreach each : [otf2, igraph, zlib, libarchive, gvc, microhttpd, sqlite, libdw]
  if each.found() and each.type_name() == 'pkgconfig'
    library_folders += each.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
  endif
endforeach
rpath = []
foreach folder : library_folders
  if not (folder.startswith('/usr/lib') or folder.startswith('/lib') or folder in rpath)
    rpath += folder
  endif
endforeach
# A prefix such as conda's brings a libstdc++ of its own, and its igraph links with no older one.
demangler = cc.find_library('stdc++', dirs: rpath)

has_graphviz = cgraph.found() and gvc.found()
add_project_arguments(
  '-DOG_HAS_GRAPHVIZ=@0@'.format(has_graphviz.to_int()),
  '-DOG_HAS_LIBARCHIVE=@0@'.format(libarchive.found().to_int()),
  '-DOG_HAS_LIBDW=@0@'.format(libdw.found().to_int()),
  '-DOG_HAS_MICROHTTPD=@0@'.format(microhttpd.found().to_int()),
  '-DOG_HAS_SQLITE=@0@'.format(sqlite.found().to_int()),
  '-DOG_HAS_OMPT=@0@'.format(has_ompt.to_int()),
  language: 'c',
)

subdir('data/report')
subdir('src')
subdir('src/api')
subdir('src/explore')
# From each of these two folders to the other; relative, so that an installation can be moved.
path_between = {}
foreach from, to : {'bindir': 'libdir', 'libdir': 'bindir'}
  path = get_option(to)
  if get_option(from).startswith('/')
    path = get_option('prefix') / path
  endif
  foreach part : get_option(from).split('/')
    path = path.startswith('/') ? path : '..' / path
  endforeach
  path_between += {from: path}
endforeach

commands = declare_dependency(
  link_with: static_library('commands', command_sources,
    c_args: '-DOG_LIBRARIES_FROM_COMMANDS="@0@"'.format(path_between['bindir']),
    dependencies: library,
  ),
  dependencies: library,
)
otter_graph = executable('otter-graph', 'src/cli/main.c', explore_sources,
  dependencies: [commands, microhttpd],
  install: true,
  install_rpath: ':'.join(rpath),
)

subdir('src/cluster')
assert(has_analysers or not get_option('mpi').enabled(),
  '-Dmpi needs an mpicc of Open MPI or of the MPICH family; name one with -Dmpicc')
otter_graph_mpi = []
if has_analysers
  otter_graph_mpi = [executable('otter-graph-mpi', cluster_sources,
    dependencies: [commands, mpi],
    install: true,
    install_rpath: ':'.join(mpi_rpath),
  )]
  shared_module('count-traffic', 'bench/count_traffic.c', dependencies: mpi, build_by_default: false)
endif

# src/record/sampling/unwind.c says why.
unwinder_link_args = ['-static-libgcc', '-Wl,--wrap=_Unwind_Find_FDE,--wrap=dl_iterate_phdr']
symbol_versions = 'src/record/threads/versions.map'
recorder = []
if libdw.found()
  # It is loaded into programs that have no sanitizer, and stays until they have ended. Binding a
  # call lazily would take kilobytes of a thread's stack.
  recorder = [shared_module('otter-graph-record', recorder_sources,
    c_args: ompt_arguments + ['-fno-sanitize=all', '-fasynchronous-unwind-tables',
      '-DOG_COMMANDS_FROM_LIBRARIES="@0@"'.format(path_between['libdir'])],
    link_args: ['-fno-sanitize=all', '-Wl,-z,nodelete,-z,now',
      '-Wl,--version-script=' + meson.current_source_dir() / symbol_versions] + unwinder_link_args,
    link_depends: symbol_versions,
    include_directories: headers,
    dependencies: [dependency('threads'), cc.find_library('dl', required: false), cc.find_library('m'),
      otf2.partial_dependency(compile_args: true, includes: true)],
    gnu_symbol_visibility: 'hidden',
    install: true,
  )]
endif
summary({
  'SVG, PNG, PDF and HTML (Graphviz)': has_graphviz,
  'tar and zip files (libarchive)': libarchive.found(),
  'databases (libsqlite3)': sqlite.found(),
  'explore (libmicrohttpd and Graphviz)': microhttpd.found() and has_graphviz,
  'otter-graph-mpi (mpicc)': has_analysers,
  'record (libdw)': libdw.found(),
  'record for clang and libomp (omp-tools.h)': has_ompt,
}, bool_yn: true)

executable('pthread-patterns', 'bench/pthreads.c', dependencies: dependency('threads'),
  build_by_default: false)
executable('blas', 'bench/blas.c', link_args: '-lopenblas', build_by_default: false)
executable('bare-read', 'bench/bare_read.c', dependencies: otf2, build_by_default: false)

has_all_features = (has_graphviz and libarchive.found() and microhttpd.found() and sqlite.found()
  and has_analysers)
cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found() and (get_option('tests').enabled() or has_all_features)
  subdir('tests')
endif

install_man('man/otter-graph.1')
install_subdir('docs', install_dir: get_option('datadir') / 'doc' / 'otter-graph', strip_directory: true)
install_data('completions/otter-graph.bash', rename: 'otter-graph',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completions/_otter-graph', install_dir: get_option('datadir') / 'zsh' / 'site-functions')
