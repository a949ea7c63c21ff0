project(
  'corewise',
  'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'warning_level=2',
    'buildtype=debugoptimized',
    'libdir=lib',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat-security',
    '-Wvla',
    # With --gc-sections, a tool needs only the libraries whose code it calls.
    '-ffunction-sections',
    '-fdata-sections',
  ),
  language: 'c',
)

if not cc.has_header_symbol('unistd.h', 'closefrom', args: '-D_GNU_SOURCE')
  add_project_arguments('-I' + meson.current_source_dir() / 'common/support/old_glibc', language: 'c')
endif

hwloc = dependency('hwloc', version: '>=2.5')
jansson = dependency('jansson')
threads = dependency('threads')
libm = cc.find_library('m')
libdl = cc.find_library('dl')

subdir('common')
subdir('topology')
subdir('pin')
subdir('measure')
subdir('bindings')
subdir('compat')
subdir('packaging')
subdir('docs')

# Built here so that the README's first command can name one as build/triad.
openmp = dependency('openmp', required: false)
foreach example : openmp.found() ? ['triad', 'matmul'] : []
  executable(
    example,
    'docs/examples' / example + '.c',
    dependencies: [corewise, openmp],
    build_rpath: '$ORIGIN/../../../lib',
  )
endforeach

if get_option('tests')
  subdir('tests')
endif
