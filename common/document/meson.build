core_sources += files(
  'audit.c',
  'document.c',
  'footnotes.c',
  'grid.c',
  'region_tree.c',
  'remarks.c',
  'run.c',
  'share_tree.c',
  'sheets.c',
  'text.c',
  'words.c',
  'write.c',
)
