config = configuration_data()
config.set_quoted('COREWISE_VERSION', meson.project_version())
configure_file(output: 'config.h', configuration: config)

core_includes = include_directories('.', 'include')
core_dependencies = [hwloc, jansson, threads, libm, libdl]
core_sources = []

# In the order that data flows: each folder uses only those before it.
subdir('support')
subdir('machine')
subdir('placement')
subdir('launch')
subdir('data')
subdir('events')
subdir('results')
subdir('analysis')
subdir('document')
subdir('sources')
subdir('counting')
subdir('regions')

core_archive = static_library(
  'corewise-core',
  core_sources,
  include_directories: core_includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# The whole library with its inner interfaces, for the tools and the unit tests.
core = declare_dependency(
  link_with: core_archive,
  link_args: '-Wl,--gc-sections',
  include_directories: core_includes,
  dependencies: core_dependencies,
)

# For data/tables/update.py.
executable('condense', 'events/condense.c', dependencies: core, build_by_default: false)

libcorewise = shared_library(
  'corewise',
  link_whole: core_archive,
  dependencies: core_dependencies,
  link_args: [
    '-Wl,--gc-sections',
    '-Wl,--version-script=' + meson.current_source_dir() / 'libcorewise.map',
    # Threads that end and processes that fork call back into it, also after dlclose.
    '-Wl,-z,nodelete',
  ],
  link_depends: 'libcorewise.map',
  version: meson.project_version(),
  install: true,
)

# The public interface alone, as a user's program sees it.
corewise = declare_dependency(
  link_with: libcorewise,
  include_directories: include_directories('include'),
)
install_subdir('include/corewise', install_dir: get_option('includedir'))

subdir('cli')
