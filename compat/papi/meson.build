papi_include = compat_home / 'include'
papi_generated = custom_target(
  'papi-headers',
  input: ['presets.txt', 'papi.h.in'],
  output: ['papi.h', 'presets.inc', 'fpapi.h', 'f77papi.h', 'f90papi.h'],
  command: [find_program('generate.py'), '@INPUT@', '@OUTDIR@'],
  install: true,
  install_dir: [papi_include, false, papi_include, papi_include, papi_include],
)

papi_shared_code = static_library(
  'papi-shared-code',
  files('borrowed_sets.c', 'component_state.c', 'components.c', 'energy.c', 'event_sets.c'),
  files('events.c', 'fortran.c', 'handles.c', 'hardware.c', 'high_level.c', 'library.c'),
  files('natives.c', 'options.c', 'presets.c', 'process.c', 'rates.c', 'report.c', 'sampling.c'),
  files('selection.c', 'threads.c'),
  papi_generated,
  dependencies: core.partial_dependency(includes: true, compile_args: true),
  pic: true,
)

papi_link_args = [
  '-Wl,--version-script=' + meson.current_source_dir() / 'papi.map',
  # Binding at the first call would be counted. Threads that end call back, also after dlclose.
  '-Wl,-z,now,-z,nodelete,--as-needed,-Bsymbolic-functions',
]
papi_settings = {
  'sources': [files('borrowed.c', 'release.c'), papi_generated],
  'objects': papi_shared_code.extract_all_objects(recursive: false),
  # In this order, so that what libcorewise.so exports is not taken from the archive.
  'dependencies': [corewise, core, hand_over],
  'link_depends': 'papi.map',
  'install': true,
  'install_dir': compat_home / 'lib',
  'install_rpath': compat_rpath,
}

# The headers have the structs of 7.0.
libpapi = shared_library(
  'papi',
  version: '7.0.0',
  soversion: '7.0',
  link_args: papi_link_args,
  kwargs: papi_settings,
)

# A program asks for PAPI by its minor release.
foreach release, version : {'6.0': '0x06000000', '7.1': '0x07010000', '7.2': '0x07020000'}
  shared_library(
    'papi-' + release,
    c_args: '-DPAPI_VERSION=' + version,
    link_args: papi_link_args + ['-Wl,-soname,libpapi.so.' + release],
    kwargs: papi_settings,
  )
  meson.add_install_script(
    install_link,
    'libpapi-@0@.so'.format(release),
    compat_home / 'lib' / 'libpapi.so.' + release,
  )
endforeach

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
install_data('papiStdEventDefs.h', install_dir: papi_include)
