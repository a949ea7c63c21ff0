/* A tool may have been given CAP_PERFMON; the program that it starts must not inherit that. */
#pragma once

/* For the forked process, before its exec. */
int privilege_drop(void);
