measure_sources += files('auto.c', 'site_names.c')

# The way from the adapters to libcorewise.
library_folder = '.'
foreach part : companion_folder.split('/')
  library_folder = library_folder / '..'
endforeach
configure_file(
  output: 'library_path.h',
  configuration: {
    'LIBRARY_NAME': '"libcorewise.so.1"',
    'LIBRARY_FOLDER': '"@0@"'.format(library_folder / get_option('libdir')),
  },
)

# They are loaded into any program, so they never bring a sanitizer's runtime along.
adapter_settings = {
  'include_directories': [core_includes, measure_includes],
  'dependencies': [threads, libdl],
  'override_options': ['b_sanitize=none'],
  'install': true,
  'install_dir': companion_folder,
  'install_rpath': '$ORIGIN',
}
adapter_base = shared_library(
  'corewise-auto',
  'adapters/base.c',
  'adapters/kokkos.c',
  thread_hook_sources,
  kwargs: adapter_settings,
)
shared_module(
  'corewise-omp',
  'adapters/bound_runtime.c',
  'adapters/gomp.c',
  'adapters/lookup.c',
  'adapters/ompt.c',
  'adapters/sites.c',
  'adapters/team.c',
  link_with: adapter_base,
  gnu_symbol_visibility: 'hidden',
  kwargs: adapter_settings,
)
shared_module(
  'corewise-mpi',
  'adapters/lookup.c',
  'adapters/mpi.c',
  link_with: adapter_base,
  gnu_symbol_visibility: 'hidden',
  kwargs: adapter_settings,
)
