# With libFuzzer's instrumentation the program searches; in any other build it replays files.
searches = '-fsanitize=fuzzer-no-link' in get_option('c_args')
executable(
  'fuzz',
  files('ledger.c', 'plans.c', 'reports.c', 'targets.c', 'texts.c'),
  files('../../measure/experiments/rule.c'),
  files(searches ? 'mutator.c' : 'replay.c'),
  page_assets,
  objects: measure.extract_objects(report_sources),
  dependencies: [measure_parts, likwid_terms],
  link_args: searches ? ['-fsanitize=fuzzer'] : [],
)
