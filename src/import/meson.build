library_sources += files(
  'events/communicators.c',
  'events/device_calls.c',
  'events/mpi_calls.c',
  'events/team_checks.c',
  'import.c',
  'packing.c',
  'producer.c',
  'read_events.c',
  'shards.c',
  'tracers/otter.c',
  'tracers/otter_slices.c',
  'translator.c',
)
