library_sources += files(
  'diagnosis.c',
  'diagnostics.c',
  'facts.c',
)
