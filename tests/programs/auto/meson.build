# The tests build the other programs themselves, with each compiler and MPI.
foreach name : ['teams', 'faults']
  executable(name, name + '.c', c_args: '-g', dependencies: [test_program, openmp], override_options: known_code)
endforeach
executable('marked', 'marked.c', dependencies: [test_program, corewise, openmp])
shared_module('other-tool', 'other_tool.c', name_prefix: '', override_options: uninstrumented)
executable('speed', 'speed.c', dependencies: [test_program, corewise, libdl])
