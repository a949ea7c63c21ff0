subdir('programs')
subdir('papi')
subdir('liblikwid')
