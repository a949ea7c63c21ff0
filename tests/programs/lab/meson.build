foreach name : ['agent', 'enter', 'probe']
  executable(name, name + '.c', dependencies: test_program, override_options: uninstrumented)
endforeach
foreach name : ['fold_cpus', 'standin']
  shared_module(
    name,
    name + '.c',
    name_prefix: '',
    dependencies: [test_program, libdl],
    override_options: uninstrumented,
  )
endforeach
