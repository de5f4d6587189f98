library_sources += files(
  'changes.c',
  'creation.c',
  'findings.c',
  'inquiry.c',
  'late_calls.c',
  'loops.c',
  'orders.c',
  'overheads.c',
  'peers.c',
  'ranks.c',
  'stragglers.c',
  'stretches.c',
)
