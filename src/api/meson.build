# A static igraph would give the library an attribute table other than its caller's.
igraph_file = igraph.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib') / 'libigraph'
is_igraph_shared = import('fs').exists(igraph_file + '.so') or not import('fs').exists(igraph_file + '.a')
is_otf2_relocatable = cc.links('''#include <otf2/otf2.h>
  void *open_archive(const char *path) { return OTF2_Reader_Open(path); }''',
  args: ['-shared', '-fPIC'], dependencies: otf2, name: 'OTF2 in a shared library')

public_library = dependency('', required: false)
shared_libraries = []
if not get_option('library').require(is_igraph_shared and is_otf2_relocatable,
    error_message: 'it needs a shared igraph, and an OTF2 that is shared or built with -fPIC').allowed()
  summary('libotter-graph (a shared igraph)', false, bool_yn: true)
  subdir_done()
endif
summary('libotter-graph (a shared igraph)', true, bool_yn: true)

wrappers = ['wrapped_files.c', 'wrapped_igraph.c', 'wrapped_memory.c', 'wrapped_otf2.c',
  'wrapped_processes.c', 'wrapped_threads.c']
if libarchive.found()
  wrappers += 'wrapped_libarchive.c'
endif

# wrap.h says what these are for.
wrap_arguments = []
foreach file : wrappers
  foreach line : import('fs').read(file).split('\n')
    if line.startswith('WRAP(')
      wrap_arguments += '-Wl,--wrap=' + line.split('(')[1].split(',')[0]
    endif
  endforeach
endforeach

public_headers = include_directories('../../include')
shared_libraries += shared_library('otter-graph', wrappers,
  'attempt.c', 'call.c', 'host.c', 'ledger.c', 'message.c', 'options.c', 'otf2_handler.c',
  'results.c', 'table.c', 'to_igraph.c', 'trace.c', 'view.c', 'write.c',
  include_directories: public_headers,
  dependencies: library,
  link_args: wrap_arguments + ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  # The first number is the soname's. The second rises with each release that adds a function.
  version: '1.0.0',
  install: true,
  install_rpath: ':'.join(rpath),
)
public_library = declare_dependency(link_with: shared_libraries, include_directories: public_headers,
  dependencies: igraph)

install_headers('../../include/otter-graph.h')
import('pkgconfig').generate(
  name: 'otter-graph',
  description: 'The graph of an OTF2 trace as an igraph_t, with its work, span and findings',
  libraries: ['-L${libdir}', '-lotter-graph'],
  requires: 'igraph >= 0.10',
)
