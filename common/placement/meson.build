core_sources += files(
  'memory.c',
  'nodes.c',
  'once.c',
  'order.c',
  'room.c',
  'runtime.c',
  'share.c',
  'sweep.c',
  'thread.c',
)
