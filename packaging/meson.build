# How build systems and shells find Corewise. No file names the prefix, so an install can be moved.
libdir = get_option('libdir')

# Outside the system's folders, a user's program would not find the library when it starts.
rpath = get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']
import('pkgconfig').generate(
  name: 'Corewise',
  filebase: 'corewise',
  description: 'Topology, thread placement and hardware counters',
  libraries: ['-L${libdir}', rpath, '-lcorewise'],
)

cmake_folder = libdir / 'cmake' / 'corewise'
up_to_prefix = '.'
foreach part : cmake_folder.split('/')
  up_to_prefix = up_to_prefix / '..'
endforeach
foreach name : ['corewise-config.cmake', 'corewise-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'MAJOR': meson.project_version().split('.')[0],
      'PREFIX': up_to_prefix,
      'LIBDIR': libdir,
      'INCLUDEDIR': get_option('includedir'),
    },
    install_dir: cmake_folder,
  )
endforeach

bash_folder = get_option('datadir') / 'bash-completion' / 'completions'
foreach tool : ['topo', 'pin', 'measure']
  install_data('completion.bash', rename: tool, install_dir: bash_folder)
endforeach
# Debian's zsh looks for the completions of packages in a folder of its own.
zsh_folder = get_option('prefix') == '/usr' ? 'vendor-completions' : 'site-functions'
install_data(
  'completion.zsh',
  rename: '_corewise',
  install_dir: get_option('datadir') / 'zsh' / zsh_folder,
)
