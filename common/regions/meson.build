core_sources += files(
  'briefing.c',
  'contents.c',
  'control.c',
  'declared.c',
  'entry.c',
  'handover.c',
  'ledger.c',
  'marker.c',
  'nesting.c',
  'notices.c',
  'region_time.c',
  'report.c',
  'reporting.c',
  'round.c',
  'sampling.c',
  'session.c',
  'standalone.c',
  'thread.c',
  'totals.c',
  'trail.c',
  'units.c',
  'whole_process.c',
  'whole_run.c',
)

# It is preloaded, and so stays out of the library.
thread_hook_sources = files('thread_hook.c')
