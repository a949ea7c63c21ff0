# How build systems and shells find Corewise. No file names the prefix, so an install can be moved.
libdir = get_option('libdir')
cmake_folder = libdir / 'cmake' / 'corewise'
module_folder = get_option('datadir') / 'corewise' / 'modulefiles'

facts = configuration_data()
facts.set('VERSION', meson.project_version())
facts.set('MAJOR', meson.project_version().split('.')[0])
foreach folder : ['bindir', 'includedir', 'libdir', 'mandir', 'pythondir']
  facts.set(folder.to_upper(), get_option(folder))
endforeach
foreach name, folder : {'LIBDIR': libdir, 'CMAKE': cmake_folder, 'MODULES': module_folder}
  steps = []
  foreach part : folder.split('/')
    steps += '..'
  endforeach
  facts.set(name + '_TO_PREFIX', '/'.join(steps))
endforeach
# Outside the system's folders, a user's program would not find the library when it starts.
facts.set('RPATH', get_option('prefix') == '/usr' ? '' : '-Wl,-rpath,${libdir} ')

templates = {
  'corewise.pc': libdir / 'pkgconfig',
  'corewise-config.cmake': cmake_folder,
  'corewise-config-version.cmake': cmake_folder,
}
if has_fortran
  templates += {'corewise-fortran.pc': libdir / 'pkgconfig'}
endif
foreach name, folder : templates
  configure_file(input: name + '.in', output: name, configuration: facts, install_dir: folder)
endforeach
configure_file(
  input: 'modulefile.in',
  output: 'corewise',
  configuration: facts,
  install_dir: module_folder,
)

bash_folder = get_option('datadir') / 'bash-completion' / 'completions'
foreach tool : ['topo', 'pin', 'measure']
  install_data('completion.bash', rename: tool, install_dir: bash_folder)
endforeach
# Debian's zsh looks for the completions of packages in a folder of its own.
is_debian_package = get_option('prefix') == '/usr' and import('fs').exists('/etc/debian_version')
zsh_folder = is_debian_package ? 'vendor-completions' : 'site-functions'
install_data(
  'completion.zsh',
  rename: '_corewise',
  install_dir: get_option('datadir') / 'zsh' / zsh_folder,
)

# For those who run nodes. Nothing starts them until an administrator says so.
site_folder = get_option('datadir') / 'corewise' / 'site'
install_data('site/corewise-monitor.service', install_dir: site_folder)
install_data('site/slurm-hook', install_dir: site_folder, install_mode: 'rwxr-xr-x')
