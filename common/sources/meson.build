core_sources += files(
  'accounting.c',
  'accounts.c',
  'amd_gpu.c',
  'descriptors.c',
  'gpu_list.c',
  'nvidia.c',
  'perf.c',
  'process_tree.c',
  'samples.c',
  'sensor_set.c',
  'sensors.c',
  'user_read.c',
)
