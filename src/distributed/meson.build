library_sources += files(
  'analysers.c',
  'exchange.c',
  'pooling.c',
  'quantiles.c',
)
