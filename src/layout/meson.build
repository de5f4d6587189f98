library_sources += files(
  'boxes.c',
  'effort.c',
  'graphviz.c',
  'isolate.c',
  'page.c',
  'rows.c',
)
