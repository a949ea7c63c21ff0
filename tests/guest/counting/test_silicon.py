"""The tests of tests/silicon on the arm64 guest's PMU, so that they run on any host too."""

import pytest

from silicon.test_core_pmu import *  # noqa: F401, F403


@pytest.fixture
def machine(arm_guest):
    with arm_guest.sysctl("kernel.perf_user_access", 1):
        yield arm_guest


@pytest.fixture
def rounds():
    return 100_000_000


@pytest.fixture(params=["OS", "CPI"])
def group(request):
    """The emulator counts no other events of --verify."""
    return request.param
