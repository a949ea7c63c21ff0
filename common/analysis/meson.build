core_sources += files(
  'clash.c',
  'comparison.c',
  'export_csv.c',
  'export_json.c',
  'failure.c',
  'merge.c',
  'name_index.c',
  'ranks.c',
  'roofline.c',
  'roofline_export.c',
  'scaling.c',
  'series.c',
)
