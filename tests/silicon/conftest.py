"""This host's own core PMU. tests/guest/counting/test_silicon.py puts another in its place."""

import pytest

INSTRUCTIONS = "0:1"


@pytest.fixture(scope="session")
def machine(host, perf_events):
    """The kernel is asked directly, so that a fault of ours cannot pass for a missing PMU."""
    probe = [host.program("lab/probe"), 100, 0, -1, 1, INSTRUCTIONS]
    if int(host.pin("-c", "N:0", *probe, status=0).stdout) <= 0:
        pytest.skip("optional: this machine has no core PMU that counts")
    return host


@pytest.fixture
def rounds():
    """About a second of the known loop, whose count of instructions then needs over 32 bits."""
    return 2_500_000_000


@pytest.fixture(params=["OS", "CPI", "BRANCH", "FLOPS_DP", "FLOPS_SP", "DATA", "L2", "L3", "MEM"])
def group(request):
    """Each group that --verify has checks for."""
    return request.param
