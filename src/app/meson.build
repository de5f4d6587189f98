library_sources += files(
  'convert.c',
  'measurement.c',
  'options.c',
  'report.c',
  'run.c',
  'study.c',
)
