core_sources += files(
  'accounting.c',
  'accounts.c',
  'descriptors.c',
  'perf.c',
  'process_tree.c',
  'samples.c',
  'sensors.c',
  'user_read.c',
)
