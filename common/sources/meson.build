core_sources += files(
  'accounting.c',
  'accounts.c',
  'perf.c',
  'process_tree.c',
  'user_read.c',
)
