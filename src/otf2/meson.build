library_sources += files(
  'anchor.c',
  'decoder.c',
  'definition_reader.c',
  'definitions.c',
  'event_formats.c',
  'framing.c',
  'local_definitions.c',
  'location_reader.c',
  'nesting.c',
  'open_trace.c',
  'read_trace.c',
  'references.c',
)
