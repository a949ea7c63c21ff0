measure_sources += files('storing.c')
