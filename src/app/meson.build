library_sources += files(
  'convert.c',
  'measurement.c',
  'report.c',
  'run.c',
  'study.c',
)
