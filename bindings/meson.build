install_headers('corewise.hpp', subdir: 'corewise')

# A module file serves only the compiler that made it. Users of others compile the source.
fortran_folder = get_option('includedir') / 'corewise' / 'fortran'
install_data('corewise.f90', install_dir: fortran_folder)

if add_languages('fortran', required: false, native: false)
  # Static, so that an install needs no Fortran runtime.
  corewise_fortran = static_library(
    'corewise-fortran',
    'corewise.f90',
    pic: true,
    override_options: ['b_sanitize=none'],
    install: true,
  )
  custom_target(
    output: 'corewise.mod',
    command: ['cp', corewise_fortran.full_path() + '.p' / 'corewise.mod', '@OUTPUT@'],
    depends: corewise_fortran,
    install: true,
    install_dir: fortran_folder,
  )
  import('pkgconfig').generate(
    name: 'Corewise for Fortran',
    filebase: 'corewise-fortran',
    description: 'The module corewise',
    subdirs: 'corewise' / 'fortran',
    libraries: ['-L${libdir}', '-lcorewise-fortran'],
    requires: 'corewise',
  )
endif
