companion_folder = get_option('libexecdir') / 'corewise'
folders = configuration_data()
folders.set_quoted('COMPANION_FOLDER', companion_folder)
configure_file(output: 'folders.h', configuration: folders)

core_sources += files(
  'audit_csv.c',
  'audit_json.c',
  'companion.c',
  'disposition.c',
  'ending.c',
  'environment.c',
  'findings.c',
  'follower.c',
  'hostfile.c',
  'image.c',
  'launch.c',
  'privilege.c',
  'relay.c',
  'restart.c',
  'start.c',
  'tasks.c',
  'tracer.c',
  'warnings.c',
  'watch.c',
  'witness.c',
)

# What the preloaded placer compiles for itself.
placer_core_sources = files(
  'image.c',
  '../placement/once.c',
  '../placement/order.c',
  '../placement/runtime.c',
  '../support/arena.c',
  '../support/error.c',
  '../support/idset.c',
)
