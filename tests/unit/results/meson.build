unit_tests = ['amdahl', 'series', 'sheet', 'store']
unit_helpers = files('sample.c')
