unit_tests = ['amdahl', 'series', 'sheet', 'statistics', 'store']
unit_helpers = files('sample.c')
