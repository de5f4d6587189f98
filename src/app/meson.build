library_sources += files(
  'analysis.c',
  'convert.c',
  'excerpts.c',
  'options.c',
  'report.c',
  'run.c',
  'scaling.c',
)
