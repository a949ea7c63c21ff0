measure_sources += files(
  'feature.c',
  'inputs.c',
  'interruption.c',
  'preview.c',
  'progress_line.c',
  'replay.c',
  'report.c',
  'rule.c',
  'runner.c',
  'sweep.c',
  'trial.c',
)
measure_dependencies += threads
