measure_includes = include_directories('.')
measure_sources = files('invocation.c', 'main.c')
measure_dependencies = [cli]

# Each feature's folder adds to measure_sources and measure_dependencies.
subdir('report')
subdir('run')
subdir('regions')
subdir('profile')
subdir('auto')
subdir('advise')
subdir('experiments')
subdir('mpi')
subdir('storing')
subdir('doctor')
subdir('listing')
subdir('kernels')
subdir('verify')
subdir('roofline')

# The parts that the drop-in programs need as well.
measure_parts = declare_dependency(
  link_with: static_library(
    'corewise-measure-parts',
    'experiments/stored.c',
    'mpi/collection.c',
    'mpi/courier.c',
    'regions/observer.c',
    'report/announce.c',
    'report/words.c',
    include_directories: [core_includes, measure_includes],
    dependencies: core_dependencies,
  ),
  dependencies: [engine, cli],
)

measure = executable(
  'measure',
  measure_sources,
  report_sources,
  page_assets,
  include_directories: measure_includes,
  dependencies: [measure_parts, measure_dependencies],
  install: true,
)

# It is loaded into any program, so it never brings a sanitizer's runtime along.
shared_module(
  'corewise-threads',
  thread_hook_sources,
  include_directories: core_includes,
  dependencies: [threads, libdl],
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: companion_folder,
)
