library_sources += files(
  'boxes.c',
  'cost.c',
  'graphviz.c',
  'isolate.c',
  'one_page.c',
)
