# Tests know where these spend their time, so they are built alike whatever the build type.
known_code = uninstrumented + ['optimization=2', 'debug=true', 'b_lto=false', 'b_pie=true']
code_arguments = ['-g', '-fomit-frame-pointer', '-fno-optimize-sibling-calls']
executable(
  'hot',
  'hot.c',
  c_args: code_arguments,
  dependencies: [test_program, libdl, openmp],
  override_options: known_code,
)
shared_module(
  'plugin',
  'plugin.c',
  c_args: code_arguments,
  dependencies: test_program,
  override_options: known_code,
)
executable('marked', 'marked.c', dependencies: [test_program, corewise])
