/* Adds two numbers of Linux 5.13, since the kernel that we run on may be newer than its headers. */
#pragma once
#pragma GCC system_header

#include_next <linux/perf_event.h>

#ifndef PERF_PMU_TYPE_SHIFT
#define PERF_PMU_TYPE_SHIFT 32
#endif
#define PERF_COUNT_SW_CGROUP_SWITCHES 11
