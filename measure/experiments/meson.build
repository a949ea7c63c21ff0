measure_sources += files('feature.c', 'repeat.c', 'report.c', 'rule.c')
