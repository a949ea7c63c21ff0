/* Adds a capability of Linux 5.8. On an older kernel no process has it. */
#pragma once
#pragma GCC system_header

#include_next <linux/capability.h>

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif
