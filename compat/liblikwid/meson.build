likwid_includes = include_directories('include')

likwid_shared_code = static_library(
  'likwid-shared-code',
  files('configuration.c', 'counting.c', 'event_sets.c', 'fortran.c', 'frequency.c'),
  files('group_info.c', 'group_list.c', 'layer.c', 'marker_calls.c', 'marker_file_read.c'),
  files('marker_file_write.c', 'marker_results.c', 'marker_rounds.c', 'numa.c', 'pinning.c'),
  files('registers.c', 'thread_counts.c', 'timer.c'),
  c_args: '-fno-plt',
  include_directories: likwid_includes,
  dependencies: likwid_terms.partial_dependency(includes: true, compile_args: true),
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# A program asks for LIKWID by its minor release.
likwid_releases = []
foreach release : ['5.0', '5.1', '5.2', '5.3', '5.4', '5.5']
  likwid_releases += shared_library(
    'likwid-' + release,
    # These fill the structs that differ between releases.
    files('affinity.c', 'power.c', 'release.c', 'topology.c'),
    c_args: '-DCOREWISE_LIKWID_MINOR=' + release.split('.')[1],
    include_directories: likwid_includes,
    objects: likwid_shared_code.extract_all_objects(recursive: false),
    # In this order, so that what libcorewise.so exports is not taken from the archive.
    dependencies: [corewise, likwid_terms, hand_over],
    link_args: [
      '-Wl,-soname,liblikwid.so.' + release,
      '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
      # Binding at the first call would be counted. The results are written at exit.
      '-Wl,-z,now,-z,nodelete,--as-needed,-Bsymbolic-functions',
    ],
    link_depends: 'exports.map',
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: compat_home / 'lib',
    install_rpath: compat_rpath,
  )
  meson.add_install_script(
    install_link,
    'liblikwid-@0@.so'.format(release),
    compat_home / 'lib' / 'liblikwid.so.' + release,
  )
endforeach

# The headers and LIKWID.jl have the structs of 5.3.
foreach name : ['liblikwid.so', 'liblikwid.so.5']
  meson.add_install_script(install_link, 'liblikwid-5.3.so', compat_home / 'lib' / name)
endforeach
liblikwid = declare_dependency(link_with: likwid_releases[3], include_directories: likwid_includes)

install_data(
  files('include/bstrlib.h', 'include/likwid-marker.h', 'include/likwid.h', 'likwid.f90'),
  install_dir: compat_home / 'include',
)
install_data(
  files('likwid-config.cmake', 'likwid-config-version.cmake'),
  install_dir: compat_home / 'lib' / 'cmake' / 'likwid',
)

# A module file serves only the compiler that made it. Users of others compile likwid.f90.
if add_languages('fortran', required: false, native: false)
  likwid_module = static_library('likwid-module', 'likwid.f90')
  custom_target(
    'likwid.mod',
    output: 'likwid.mod',
    command: ['cp', likwid_module.full_path() + '.p' / 'likwid.mod', '@OUTPUT@'],
    depends: likwid_module,
    install: true,
    install_dir: compat_home / 'include',
  )
endif
