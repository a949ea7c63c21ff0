measure_sources += files(
  'events.c',
  'groups.c',
  'listing.c',
  'plan_json.c',
  'plans.c',
  'survey.c',
)
