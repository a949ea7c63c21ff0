project(
  'corewise',
  'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=0.56',
  default_options: [
    'c_std=c11',
    'warning_level=2',
    'buildtype=debugoptimized',
    'libdir=lib',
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

# Before 11, GCC warns of members that are left 0 on purpose.
if cc.get_id() == 'gcc' and cc.version().version_compare('<11')
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif
# GCC 7 ignores `#pragma GCC unroll` and `no_sanitize`, which change no result.
if cc.get_id() == 'gcc' and cc.version().version_compare('<8')
  add_project_arguments('-Wno-unknown-pragmas', '-Wno-attributes', language: 'c')
endif

has_new_glibc = cc.has_header_symbol('unistd.h', 'closefrom', args: '-D_GNU_SOURCE')
has_new_linux = cc.has_header_symbol('linux/perf_event.h', 'PERF_PMU_TYPE_SHIFT')
if not (has_new_glibc and has_new_linux)
  add_project_arguments('-I' + meson.current_source_dir() / 'common/support/old_glibc', language: 'c')
endif

hwloc = dependency('hwloc', version: '>=2.2')
jansson = dependency('jansson', version: '>=2.11')
threads = dependency('threads')
libm = cc.find_library('m')
libdl = cc.find_library('dl')

# Takes a link's target and its place under the prefix. install_symlink() needs meson 0.61.
install_link = [find_program('sh'), '-c', 'ln -sfn "$0" "$MESON_INSTALL_DESTDIR_PREFIX/$1"']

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
