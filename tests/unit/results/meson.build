unit_tests = ['series', 'sheet', 'store']
unit_helpers = files('sample.c')
