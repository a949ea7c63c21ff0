compat_home = companion_folder / 'compat'
# The way from compat_home's lib or bin to libcorewise.
compat_rpath = '$ORIGIN'
foreach part : (compat_home / 'lib').split('/')
  compat_rpath = compat_rpath / '..'
endforeach
compat_rpath = compat_rpath / get_option('libdir')

subdir('hand_over')
subdir('programs')
subdir('papi')
subdir('liblikwid')
