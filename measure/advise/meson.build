measure_sources += files('advise.c')
