library_sources += files(
  'device_calls.c',
  'otter.c',
  'otter_slices.c',
  'producer.c',
  'records.c',
  'translator.c',
)
