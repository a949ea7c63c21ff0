# Each NAME is written in man/NAME.scd.
man_pages = ['topo.1', 'pin.1', 'measure.1']

scdoc = find_program('scdoc', native: true, required: false)
foreach page : scdoc.found() ? man_pages : []
  source = 'man' / page + '.scd'
  if import('fs').exists(source)
    custom_target(
      page,
      input: source,
      output: page,
      command: ['sh', '-c', '"$0" <"$1"', scdoc, '@INPUT@'],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
    )
  endif
endforeach
