unit_tests += ['report']
