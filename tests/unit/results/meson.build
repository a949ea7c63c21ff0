unit_tests = ['amdahl', 'quantile', 'series', 'sheet', 'statistics', 'store']
unit_helpers = files('sample.c')
