# Without the libraries, the command is still there to say what it lacks.
explore_sources = files('../cli/explore.c')
if microhttpd.found() and has_graphviz
  explore_sources += files(
    'answers.c',
    'explorer.c',
    'in_place.c',
    'lanes.c',
    'neighbours.c',
    'own_page.c',
    'running_node.c',
    'scene.c',
    'scene_cache.c',
    'search.c',
    'server.c',
  )
endif
