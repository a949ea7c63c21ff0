install_headers('corewise.hpp', subdir: 'corewise')
install_subdir(
  'python/corewise',
  exclude_directories: '__pycache__',
  install_dir: get_option('pythondir'),
)

# A module file serves only the compiler that made it. Users of others compile the source.
fortran_folder = get_option('includedir') / 'corewise' / 'fortran'
install_data('corewise.f90', install_dir: fortran_folder)

has_fortran = add_languages('fortran', required: false, native: false)
if has_fortran
  # Static, so that an install needs no Fortran runtime.
  corewise_fortran = static_library(
    'corewise-fortran',
    'corewise.f90',
    pic: true,
    override_options: ['b_sanitize=none'],
    install: true,
  )
  custom_target(
    'corewise.mod',
    output: 'corewise.mod',
    command: ['cp', corewise_fortran.full_path() + '.p' / 'corewise.mod', '@OUTPUT@'],
    depends: corewise_fortran,
    install: true,
    install_dir: fortran_folder,
  )
endif
