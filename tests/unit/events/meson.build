unit_tests = ['formula', 'plan', 'published', 'terms']
if cc.has_header('perfmon/pfmlib.h')
  unit_tests += 'pfm_abi'
endif
