measure_sources += files(
  'feature.c',
  'inputs.c',
  'interruption.c',
  'progress_line.c',
  'replay.c',
  'report.c',
  'rule.c',
  'runner.c',
  'sweep.c',
)
measure_dependencies += threads
