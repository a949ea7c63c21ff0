cmocka = dependency('cmocka')
unit_includes = include_directories('.')

# Each folder lists its test programs by name: foo is built from test_foo.c.
foreach area : ['support', 'machine', 'placement', 'events', 'results', 'counting', 'regions']
  unit_tests = []
  unit_helpers = []
  subdir(area)
  foreach name : unit_tests
    program = executable(
      'test_@0@_@1@'.format(area, name),
      area / 'test_@0@.c'.format(name),
      unit_helpers,
      # cmocka 2 deprecates assertions for which cmocka 1 has no other name.
      c_args: cmocka.version().version_compare('>=2') ? '-Wno-deprecated-declarations' : [],
      include_directories: unit_includes,
      dependencies: [core, cmocka],
    )
    test(area / name, program, suite: 'unit', workdir: meson.project_source_root(), timeout: 120)
  endforeach
endforeach
