topo = executable(
  'topo',
  files(
    'clocks.c',
    'device_bands.c',
    'document.c',
    'draw_svg.c',
    'draw_text.c',
    'layout.c',
    'main.c',
    'memory.c',
    'overview.c',
    'table.c',
    'tables.c',
    'words.c',
  ),
  dependencies: cli,
  install: true,
)
