unit_tests += ['audit', 'launch', 'nodes', 'order', 'steps', 'thread']
