library_sources += files(
  'analysis.c',
  'convert.c',
  'options.c',
  'report.c',
  'run.c',
  'scaling.c',
)
