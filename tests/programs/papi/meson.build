papi_programs = ['allocations', 'count', 'energy', 'interface', 'overflow', 'regions', 'sequence']
foreach name : papi_programs + ['speed', 'tool']
  executable(name, name + '.c', dependencies: [test_program, papi_layer])
endforeach
