measure_sources += files('ceilings.c', 'roofline.c', 'throughput.c')
