executable('tell', 'tell.c', dependencies: test_program, override_options: uninstrumented)
shared_module('nvml', 'nvml.c', name_prefix: '', override_options: uninstrumented)
