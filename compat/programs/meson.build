# What the programs and liblikwid have in common. It neither prints nor exits.
likwid_terms = declare_dependency(
  link_with: static_library(
    'likwid-terms',
    files('clocks.c', 'cpu_string.c', 'energy.c', 'group_folders.c', 'labels.c'),
    include_directories: core_includes,
    dependencies: core_dependencies,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: include_directories('.'),
  dependencies: core,
)

likwid_parts = static_library(
  'likwid-parts',
  files(
    'blocks.c',
    'columns.c',
    'counting.c',
    'drawing.c',
    'listings.c',
    'notes.c',
    'rank_layout.c',
    'report.c',
    'site_program.c',
    'survey.c',
    'tables.c',
    'timeline.c',
    'tool.c',
  ),
  link_with: hand_over_code,
  dependencies: measure_parts,
)

foreach name : ['memsweeper', 'mpirun', 'perfctr', 'pin', 'powermeter', 'topology']
  executable(
    'likwid-' + name,
    name + '.c',
    link_with: likwid_parts,
    dependencies: [likwid_terms, measure_parts],
    install: true,
    install_dir: compat_home / 'bin',
  )
endforeach

install_data('activate.sh', install_dir: compat_home)
install_data('corewise-compat', install_dir: compat_home / 'modulefiles')
