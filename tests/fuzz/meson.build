# With libFuzzer's instrumentation the program searches; in any other build it replays files.
searches = '-fsanitize=fuzzer-no-link' in get_option('c_args')
has_samples = tally_sources.length() > 0
executable(
  'fuzz',
  files('ledger.c', 'plans.c', 'reports.c', 'targets.c', 'texts.c'),
  files('../../measure/experiments/rule.c'),
  files(searches ? 'mutator.c' : 'replay.c'),
  has_samples ? files('samples.c') : [],
  page_assets,
  c_args: has_samples ? ['-DWITH_SAMPLES'] : [],
  objects: measure.extract_objects(report_sources, tally_sources),
  dependencies: [measure_parts, measure_dependencies, likwid_terms],
  link_args: searches ? ['-fsanitize=fuzzer'] : [],
)
