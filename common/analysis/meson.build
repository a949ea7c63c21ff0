core_sources += files(
  'comparison.c',
  'merge.c',
  'name_index.c',
  'ranks.c',
  'roofline.c',
  'roofline_export.c',
  'scaling.c',
  'series.c',
  'summary_csv.c',
  'summary_json.c',
)
