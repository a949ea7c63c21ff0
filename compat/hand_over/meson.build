# Part of liblikwid and libpapi. It runs before a sanitizer's runtime or the C library is ready, so
# the compiler must add no calls to either. Through the PLT, linkers bind its resolver last.
hand_over_code = static_library(
  'hand-over',
  files('folders.c', 'foreign_events.c', 'hand_over.c', 'objects.c', 'site_library.c'),
  include_directories: core_includes,
  c_args: ['-fno-builtin', '-fplt'],
  override_options: ['b_sanitize=none'],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
hand_over = declare_dependency(link_whole: hand_over_code, dependencies: libdl)
