foreach name : ['filtered', 'phases', 'relay', 'threads', 'watched']
  executable(name, name + '.c', dependencies: test_program, override_options: uninstrumented)
endforeach
