papi_programs = ['allocations', 'count', 'energy', 'interface', 'overflow', 'regions', 'sequence']
foreach name : papi_programs + ['shutdown', 'speed', 'tool']
  executable(name, name + '.c', dependencies: [test_program, papi_layer])
endforeach
