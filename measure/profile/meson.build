measure_sources += files('profile.c')

# Only libdw's headers are needed here. The library is loaded when a profile is taken.
# Its pkg-config file fails without those of all compressors, as in conda. Then look beside hwloc.
libdw = dependency('libdw', required: false)
libdw_headers = (libdw.found() ? libdw : hwloc).partial_dependency(compile_args: true)
tally_sources = []
if cc.has_header('elfutils/libdwelf.h', dependencies: libdw_headers, required: get_option('profile'))
  measure_dependencies += [libdw_headers, libdl]
  # From the kernel's records to sums, which a fuzz target links too.
  tally_sources = files(
    'address_space.c',
    'binary.c',
    'debug_info.c',
    'key_table.c',
    'libdw.c',
    'names.c',
    'references.c',
    'rings.c',
    'symbols.c',
    'tally.c',
    'threads.c',
    'unwind.c',
  )
  measure_sources += tally_sources + files(
    'details.c',
    'estimates.c',
    'observer.c',
    'samplers.c',
    'sections.c',
    'source_place.c',
  )
else
  measure_sources += files('absent.c')
endif
