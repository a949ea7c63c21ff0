# The loader ignores $ORIGIN in a setuid program, so this one holds the library itself.
executable('privileged', 'privileged.c', link_whole: core_archive, dependencies: core)
shared_module('hwloc_herald', 'herald.c', name_prefix: '', override_options: uninstrumented)
shared_module('shrink', 'shrink.c', name_prefix: '', override_options: uninstrumented)
shared_module('cut_short', 'cut_short.c', name_prefix: '', override_options: uninstrumented)
