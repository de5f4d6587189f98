library_sources += files(
  'device_calls.c',
  'tracers/otter.c',
  'tracers/otter_slices.c',
  'producer.c',
  'records.c',
  'translator.c',
)
