# The cluster suite installs the MPIs; the other suites do without.
foreach name, package : {'openmpi': 'ompi-c', 'mpich': 'mpich'}
  mpi = dependency(package, required: false, include_type: 'system')
  if mpi.found() and get_option('b_sanitize') == 'none' and not meson.is_cross_build()
    executable(
      'hybrid-' + name,
      'hybrid.c',
      dependencies: [test_program, corewise, mpi, dependency('openmp')],
    )
    executable('ranks-' + name, '../auto/ranks.c', dependencies: [test_program, mpi])
  endif
endforeach
