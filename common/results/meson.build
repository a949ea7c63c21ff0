core_sources += files(
  'count.c',
  'csv.c',
  'evaluate.c',
  'notice.c',
  'outline.c',
  'profile.c',
  'result.c',
  'sheet.c',
  'store_read.c',
  'store_write.c',
  'table.c',
  'timings.c',
)
