executable('domains', 'domains.c', dependencies: core)
