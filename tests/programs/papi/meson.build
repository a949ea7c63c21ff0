foreach name : ['count', 'energy', 'interface', 'overflow', 'regions', 'sequence', 'speed', 'tool']
  executable(name, name + '.c', dependencies: [test_program, papi_layer])
endforeach
