# request.h tells why pin comes in parts.
pin = executable('pin', 'main.c', 'become.c', 'resolve.c', dependencies: cli, install: true)
executable(
  'pin-follow',
  'follow.c',
  dependencies: cli,
  install: true,
  install_dir: companion_folder,
)
executable(
  'signal-witness',
  'witness.c',
  dependencies: core,
  install: true,
  install_dir: companion_folder,
)

shared_module(
  'pin-module',
  'become.c',
  'listing.c',
  'module.c',
  'resolve.c',
  'running.c',
  name_prefix: '',
  dependencies: cli,
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: companion_folder,
)

# It is loaded into any program, so it never brings a sanitizer's runtime along.
shared_module(
  'corewise-placer',
  'placer/masks.c',
  'placer/placer.c',
  'placer/processes.c',
  'placer/programs.c',
  'placer/runtimes.c',
  'placer/threads.c',
  'placer/variables.c',
  placer_core_sources,
  include_directories: core_includes,
  dependencies: [threads, libdl],
  link_args: ['-Wl,--gc-sections', '-Wl,-z,now'],
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: companion_folder,
)
