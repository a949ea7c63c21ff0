embed = find_program('embed.py')

# Every .txt file in cpus/ and groups/ is compiled in.
core_sources += custom_target(
  'builtin-files',
  output: 'builtin.c',
  depfile: 'builtin.d',
  command: [embed, 'table', '@OUTPUT@', '@DEPFILE@', meson.current_source_dir()],
)
