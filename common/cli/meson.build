# What the tools share and the library must not hold: it prints and exits.
cli_archive = static_library(
  'corewise-cli',
  files(
    'audit_view.c',
    'common_options.c',
    'launcher.c',
    'load_machine.c',
    'message.c',
    'options.c',
    'placement_options.c',
    'rank_options.c',
  ),
  include_directories: core_includes,
  dependencies: core_dependencies,
)
cli = declare_dependency(link_with: cli_archive, dependencies: core)
