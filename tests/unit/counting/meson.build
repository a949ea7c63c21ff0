unit_tests += ['access', 'count', 'counter_set', 'stretch', 'user_read']
