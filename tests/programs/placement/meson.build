probe_openmp = dependency('openmp', required: false)
executable('pages', 'pages.c', override_options: uninstrumented)
executable(
  'threads',
  'threads.c',
  link_with: shared_library('pmix-probe', 'helper.c', override_options: uninstrumented),
  dependencies: [threads, probe_openmp],
  override_options: uninstrumented,
)
executable('waits', 'waits.c', dependencies: threads, override_options: uninstrumented)
if cc.has_link_argument('-static')
  executable(
    'waits-static',
    'waits.c',
    link_args: '-static',
    dependencies: threads,
    override_options: uninstrumented,
  )
  executable(
    'threads-static',
    'threads.c',
    'helper.c',
    link_args: '-static',
    dependencies: threads,
    override_options: uninstrumented,
  )
endif
