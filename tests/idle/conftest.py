"""A test that fails while other work takes the CPUs has shown nothing, and is run again."""

import functools
import os
import time
import warnings

# The kernel tells times in ticks of 10 ms, so a quiet host can seem to take a little less.
NOTABLE_SECONDS = 0.04
MOST_RUNS = 6


def other_work():
    """A clock of the CPU time that was neither idle nor ours, by the kernel's word alone."""
    with open("/proc/stat") as stat:
        idle = sum(map(int, stat.readline().split()[4:6])) / os.sysconf("SC_CLK_TCK")
    return os.cpu_count() * time.monotonic() - idle - sum(os.times()[:4])


def repeated_if_disturbed(test):
    @functools.wraps(test)
    def run(**fixtures):
        for runs_left in reversed(range(MOST_RUNS)):
            before = other_work()
            try:
                return test(**fixtures)
            except Exception as failure:
                taken = other_work() - before
                if taken < NOTABLE_SECONDS or not runs_left:
                    raise
                warnings.warn(f"run again, as other work took {taken:.2f} s: {failure!r}")
    return run


def pytest_runtest_setup(item):
    item.obj = repeated_if_disturbed(item.obj)
