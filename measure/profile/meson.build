measure_sources += files('profile.c')

# Only libdw's headers are needed here. The library is loaded when a profile is taken.
# Its pkg-config file fails without those of all compressors, as in conda. Then look beside hwloc.
libdw = dependency('libdw', required: false)
libdw_headers = (libdw.found() ? libdw : hwloc).partial_dependency(compile_args: true)
if cc.has_header('elfutils/libdwelf.h', dependencies: libdw_headers, required: get_option('profile'))
  measure_dependencies += [libdw_headers, libdl]
  measure_sources += files(
    'address_space.c',
    'binary.c',
    'debug_info.c',
    'details.c',
    'estimates.c',
    'key_table.c',
    'libdw.c',
    'names.c',
    'observer.c',
    'references.c',
    'rings.c',
    'samplers.c',
    'sections.c',
    'source_place.c',
    'symbols.c',
    'tally.c',
    'threads.c',
    'unwind.c',
  )
else
  measure_sources += files('absent.c')
endif
