papi_include = compat_home / 'include'
papi_generated = custom_target(
  'papi-headers',
  input: ['presets.txt', 'papi.h.in'],
  output: ['papi.h', 'presets.inc', 'fpapi.h', 'f77papi.h', 'f90papi.h'],
  command: [find_program('generate.py'), '@INPUT@', '@OUTDIR@'],
  install: true,
  install_dir: [papi_include, false, papi_include, papi_include, papi_include],
)

libpapi = shared_library(
  'papi',
  files('event_sets.c', 'events.c', 'fortran.c', 'high_level.c', 'library.c'),
  files('presets.c', 'report.c', 'selection.c'),
  papi_generated,
  files('../../common/support/arena.c', '../../common/support/job.c', '../../common/support/text.c'),
  include_directories: core_includes,
  dependencies: [corewise, jansson, threads],
  link_args: [
    '-Wl,--gc-sections',
    '-Wl,--version-script=' + meson.current_source_dir() / 'papi.map',
    # Binding at the first call would be counted. Threads that end call back, also after dlclose.
    '-Wl,-z,now,-z,nodelete',
  ],
  link_depends: 'papi.map',
  version: '7.0.0',
  soversion: '7.0',
  install: true,
  install_dir: compat_home / 'lib',
  install_rpath: compat_rpath,
)

papi_layer = declare_dependency(
  link_with: libpapi,
  sources: papi_generated[0],
  include_directories: include_directories('.'),
)

executable(
  'papi_avail',
  files('papi_avail.c', 'presets.c'),
  papi_generated,
  dependencies: [corewise, papi_layer],
  install: true,
  install_dir: compat_home / 'bin',
  install_rpath: '$ORIGIN/../lib:' + compat_rpath,
)

install_data('papi.pc', install_dir: compat_home / 'lib' / 'pkgconfig')
