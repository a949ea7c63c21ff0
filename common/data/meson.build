embed = find_program('embed.py')

# Every .txt file in cpus/, groups/ and likwid/ is compiled in.
core_sources += custom_target(
  'builtin-files',
  output: 'builtin.c',
  depfile: 'builtin.d',
  command: [embed, 'table', '@OUTPUT@', '@DEPFILE@', meson.current_source_dir()],
)
core_sources += custom_target(
  'builtin-events',
  output: 'builtin_events.c',
  depfile: 'builtin_events.d',
  command: [embed, 'events', '@OUTPUT@', '@DEPFILE@', meson.current_source_dir()],
)
