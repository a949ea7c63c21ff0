"""The guest tests that rest most on the kernel, once more on Linux 5.10.

It lacks inherit_thread and cgroup-switches, which the tools use where they can.
"""

import pytest

pytest.register_assert_rewrite("guest")

from guest.conftest import guests  # noqa: E402, F401
from guest.counting.test_access import (  # noqa: E402, F401
    test_cap_perfmon_counts_whole_cpus_and_stays_with_measure)
from guest.counting.test_scopes import (  # noqa: E402, F401
    test_a_cpu_that_goes_offline_loses_its_counts_and_no_others,
    test_system_counts_what_others_do_on_the_cpus)
from guest.machine.test_live_machine import test_the_whole_guest  # noqa: E402, F401
from guest.placement.test_placed_memory import test_in_a_cpuset  # noqa: E402, F401


@pytest.fixture(scope="session")
def guest(guests):  # noqa: F811
    return guests("x86-linux-5.10")


def test_the_kernel_is_the_old_one(guest):
    assert guest.read("/proc/sys/kernel/osrelease").startswith("5.10.")


def test_an_event_that_the_kernel_lacks_has_no_number_and_spoils_no_other(guest):
    report = guest.measure("-O", "-g", "cgroup-switches,page-faults", guest.program("touch"), 5000,
                           status=0).csv
    assert 5000 <= report.value("page-faults") < 5500
    assert report.value("cgroup-switches") is None


def test_a_user_counts_the_threads_of_a_region(guest):
    with guest.sysctl("kernel.perf_event_paranoid", 2):
        report = guest.measure("-O", "-m", "-g", "page-faults", guest.program("regions/threaded"),
                               "new-pool", 4, 1000, root=False, status=0).csv
    assert 4000 <= report.value("page-faults", region="library") < 4100
