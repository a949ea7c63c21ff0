report_sources = files(
  'advice.c',
  'comparison.c',
  'flame_chart.c',
  'html.c',
  'job.c',
  'markdown.c',
  'markup.c',
  'placement_chart.c',
  'profile.c',
  'report.c',
  'result.c',
  'roofline.c',
  'roofline_chart.c',
  'series.c',
  'small_charts.c',
  'timeline.c',
)
page_assets = custom_target(
  'page-assets',
  input: ['chart.css', 'colours.css', 'flame.js', 'page.css', 'page.html'],
  output: 'assets.c',
  command: [embed, 'strings', '@OUTPUT@', 'report/assets.h', '@INPUT@'],
)
