library_sources += files(
  'helpers.c',
  'no_packed_sources.c',
  'recordings.c',
  'shared_sources.c',
  'sources.c',
)
if libarchive.found()
  library_sources += files('packed_file.c', 'packed_sources.c', 'unpack.c')
endif
