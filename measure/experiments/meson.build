measure_sources += files('feature.c', 'inputs.c', 'repeat.c', 'replay.c', 'report.c', 'rule.c')
measure_dependencies += threads
