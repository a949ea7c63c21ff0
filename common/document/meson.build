core_sources += files(
  'audit.c',
  'document.c',
  'footnotes.c',
  'grid.c',
  'region_tree.c',
  'remarks.c',
  'run.c',
  'sheets.c',
  'text.c',
  'words.c',
  'write.c',
)
