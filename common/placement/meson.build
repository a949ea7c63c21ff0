core_sources += files(
  'candidates.c',
  'memory.c',
  'nodes.c',
  'once.c',
  'order.c',
  'room.c',
  'runtime.c',
  'share.c',
  'steps.c',
  'sweep.c',
  'thread.c',
)
