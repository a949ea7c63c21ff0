foreach name : ['chain', 'loop', 'spin', 'touch']
  executable(name, name + '.c', dependencies: test_program, override_options: uninstrumented)
endforeach
