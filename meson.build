project('otter-graph', 'c',
  version: '0.1.0',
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
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

otf2 = dependency('otf2', version: '>= 3.0', include_type: 'system')
igraph = dependency('igraph', version: '>= 0.10', include_type: 'system')
libarchive = dependency('libarchive', include_type: 'system')
cgraph = dependency('libcgraph', include_type: 'system')
gvc = dependency('libgvc', include_type: 'system')
zlib = dependency('zlib')

subdir('src')
# Relative, so that an installation can be moved.
libraries_from_commands = get_option('libdir')
if not libraries_from_commands.startswith('/')
  foreach part : get_option('bindir').split('/')
    libraries_from_commands = '..' / libraries_from_commands
  endforeach
endif

otter_graph = executable('otter-graph', command_sources,
  c_args: '-DOG_LIBRARIES_FROM_COMMANDS="@0@"'.format(libraries_from_commands),
  dependencies: [library, cc.find_library('dl', required: false)],
  install: true,
)

# omp-tools.h lies among clang's own headers, where gcc does not look.
ompt_arguments = []
clang = find_program('clang', required: false)
if clang.found() and not cc.has_header('omp-tools.h')
  ompt_arguments = ['-idirafter',
    run_command(clang, '-print-resource-dir', check: true).stdout().strip() / 'include']
endif
libdw = dependency('libdw', required: get_option('recorder'))
recorder = []
if libdw.found() and cc.has_header('omp-tools.h', args: ompt_arguments,
                                   required: get_option('recorder'))
  # It is loaded into programs that have no sanitizer, and stays until they have ended.
  recorder = [shared_module('otter-graph-record', recorder_sources,
    c_args: ompt_arguments + ['-fno-sanitize=all'],
    link_args: ['-fno-sanitize=all', '-Wl,-z,nodelete'],
    include_directories: headers,
    dependencies: [otf2, libdw, dependency('threads')],
    gnu_symbol_visibility: 'hidden',
    install: true,
  )]
endif
summary('recorder', recorder.length() > 0, bool_yn: true)

executable('bare-read', 'bench/bare_read.c', dependencies: otf2, build_by_default: false)

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif

install_man('man/otter-graph.1')
install_subdir('docs', install_dir: get_option('datadir') / 'doc' / 'otter-graph', strip_directory: true)
