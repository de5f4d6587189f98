# A static igraph would give the library an attribute table other than its caller's.
igraph_file = igraph.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib') / 'libigraph'
is_igraph_shared = import('fs').exists(igraph_file + '.so') or not import('fs').exists(igraph_file + '.a')

public_library = dependency('', required: false)
library_files = []
if not get_option('library').require(is_igraph_shared,
    error_message: 'it needs a shared igraph').allowed()
  summary('libotter-graph (a shared igraph)', false, bool_yn: true)
  subdir_done()
endif
summary('libotter-graph (a shared igraph)', true, bool_yn: true)

public_headers = include_directories('../../include')
helper = executable('otter-graph-helper', 'protocol.c', 'helper/graph.c', 'helper/main.c',
  'helper/open.c', 'helper/results.c', 'helper/views.c', 'helper/worker.c',
  include_directories: public_headers,
  dependencies: library,
  install: true,
  install_dir: get_option('libdir') / 'otter-graph',
  install_rpath: ':'.join(rpath),
)
# It runs inside users' programs, so it links only code that checks its own allocations.
public_object = shared_library('otter-graph',
  'call.c', 'connection.c', 'protocol.c', 'table.c', 'to_igraph.c', 'trace.c', 'view.c',
  '../base/io/atomic_file.c', '../base/io/remove_tree.c',
  include_directories: [headers, public_headers],
  dependencies: [igraph, dependency('threads'), cc.find_library('dl', required: false),
    cc.find_library('m', required: false)],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  # The first number is the soname's. The second rises with each release that adds a function.
  version: '1.0.0',
  install: true,
  install_rpath: ':'.join(rpath),
)
library_files += [public_object, helper]
public_library = declare_dependency(link_with: public_object, include_directories: public_headers,
  dependencies: igraph)

install_headers('../../include/otter-graph.h')
import('pkgconfig').generate(
  name: 'otter-graph',
  description: 'The graph of an OTF2 trace as an igraph_t, with its work, span and findings',
  libraries: ['-L${libdir}', '-lotter-graph'],
  requires: 'igraph >= 0.10',
)
