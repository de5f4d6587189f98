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
otter_graph = executable('otter-graph', command_sources, dependencies: library, install: true)

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif

install_man('man/otter-graph.1')
install_subdir('docs', install_dir: get_option('datadir') / 'doc' / 'otter-graph', strip_directory: true)
