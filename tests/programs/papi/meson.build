papi_programs = ['allocations', 'count', 'energy', 'interface', 'interrupted', 'overflow']
foreach name : papi_programs + ['regions', 'sequence', 'shutdown', 'speed', 'steps', 'tool']
  executable(name, name + '.c', dependencies: [test_program, papi_layer, libdl])
endforeach

# The tests build this themselves, in two ways. Here it gets the compiler's and the lint's checks.
static_library(
  'papi-site',
  'site.c',
  dependencies: papi_layer.partial_dependency(includes: true, sources: true),
)
