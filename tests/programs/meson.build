# Programs that the tests run. They are copied to tests/programs/AREA of the staged install, so one
# that depends on test_program loads the installed libraries and not those of the build tree.
test_program = declare_dependency(
  include_directories: include_directories('common'),
  link_args: [
    '-Wl,-rpath,$ORIGIN/../../../lib',
    '-Wl,-rpath,$ORIGIN/../../../libexec/corewise/compat/lib',
  ],
  dependencies: threads,
)

# For a program whose faults or instructions are counted exactly: a sanitizer would add its own.
uninstrumented = ['b_sanitize=none']

subdir('common')
subdir('lab')
subdir('machine')
subdir('papi')
subdir('profile')
subdir('auto')
subdir('sensors')
foreach area : ['placement', 'counting', 'results', 'regions', 'kernels', 'library', 'compat', 'mpi', 'faults']
  subdir(area)
endforeach
