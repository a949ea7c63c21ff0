probe_openmp = dependency('openmp', required: false)
executable('pages', 'pages.c', override_options: uninstrumented)
executable('waits', 'waits.c', dependencies: threads, override_options: uninstrumented)
probe_libraries = [
  shared_library('pmix-probe', 'helper.c', override_options: uninstrumented),
  shared_library('nvomp-probe', 'pool.c', dependencies: threads, override_options: uninstrumented),
]
foreach name, runtime : {'threads': probe_openmp, 'threads-plain': []}
  executable(
    name,
    'threads.c',
    link_with: probe_libraries,
    dependencies: [threads, runtime],
    override_options: uninstrumented,
  )
endforeach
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
    'pool.c',
    link_args: '-static',
    dependencies: threads,
    override_options: uninstrumented,
  )
endif
