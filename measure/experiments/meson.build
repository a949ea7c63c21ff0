measure_sources += files(
  'feature.c',
  'folders.c',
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
  'versus.c',
)
measure_dependencies += threads
