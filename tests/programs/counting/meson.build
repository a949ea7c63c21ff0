foreach name : ['filtered', 'phases', 'relay', 'threads']
  executable(name, name + '.c', dependencies: test_program, override_options: uninstrumented)
endforeach
