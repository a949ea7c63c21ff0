# It knows no options and no views, so other tools can run programs with it too.
engine_archive = static_library(
  'corewise-engine',
  files(
    'cgroup_finder.c',
    'cgroups.c',
    'completeness.c',
    'conclude.c',
    'conduct.c',
    'control.c',
    'engine.c',
    'plan_run.c',
    'set_up.c',
    'sets.c',
    'subject.c',
  ),
  include_directories: [core_includes, measure_includes],
  dependencies: core_dependencies,
)
engine = declare_dependency(
  link_with: engine_archive,
  include_directories: measure_includes,
  dependencies: core,
)

measure_sources += files('mode.c', 'options.c')
