library_sources += files(
  'changes.c',
  'creation.c',
  'findings.c',
  'late_calls.c',
  'loops.c',
  'overheads.c',
  'peers.c',
  'ranks.c',
  'search.c',
  'stragglers.c',
  'stretches.c',
  'synchronisation.c',
)
