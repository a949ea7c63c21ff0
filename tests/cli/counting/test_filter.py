"""A virtual machine whose host filters events, which then open, run and read 0."""

import pytest

from cli.regions.marked import scene

pytestmark = pytest.mark.usefixtures("perf_events")

INSTRUCTIONS, CYCLES, SCALAR_DOUBLE = 0xc0, 0x3c, 0x01c7


def guest_with(host, *allowed):
    return host.standin("icelake", faults={"cpu": [INSTRUCTIONS, CYCLES, *allowed]}, virtual=True)


@pytest.mark.parametrize("mode", [[], ["-m"], ["-t", "100s"], ["-C", "N:0"]], ids=str)
def test_filtered_events_are_unsupported_in_every_mode(host, mode):
    outcome = guest_with(host).measure("-O", *mode, "-g", "FLOPS_DP",
                                       *scene(host, "serial plain 100"), status=0)
    rows = outcome.csv.select(name="DP [MFLOP/s]", scope="total")
    assert rows and {row["status"] for row in rows} == {"unsupported"}
    assert "filters" in rows[0]["note"] and "bare metal" in rows[0]["note"]
    assert outcome.csv.value("CPI", region="", time="") == pytest.approx(1, rel=0.1)


def test_strict_refuses_before_the_start(host):
    outcome = guest_with(host).measure("--strict", "-g", "DATA", "echo", "ran", status=125)
    assert "filters" in outcome.stderr and not outcome.stdout


def test_events_are_known_by_their_codes(host):
    report = guest_with(host).measure("-O", "-g", "branches,r81d0,cpu/config=0x20d1,name=loads/",
                                      "true", status=0).csv
    assert report.status("branches") == report.status("r81d0") == "unsupported"
    assert report.status("loads") == "measured"


def test_what_can_rightly_be_zero_is_believed(host):
    report = guest_with(host, SCALAR_DOUBLE).measure(
        "-O", "--separate", "-g", "dp_scalar_instructions", "-g", "branch-misses,dp_avx512_flops",
        "true", status=0).csv
    assert report.value("dp_scalar_instructions") > 0
    assert report.value("branch-misses") == report.value("dp_avx512_flops") == 0


def test_a_host_that_filters_everything_leaves_the_basics(host):
    report = host.standin("zen3", virtual=True).measure("-O", "-g", "CPI", "true", status=0).csv
    assert report.status("CPI") == "unsupported" and report.value("page-faults") > 0


def test_bare_metal_is_not_examined(host):
    opened = []
    for virtual in False, True:
        node = host.standin("icelake", faults={"cpu": [INSTRUCTIONS]}, virtual=virtual)
        node.measure("-g", "instructions", "true", status=0)
        opened.append(len(node.opens(pmu="cpu")))
    assert opened[1] == opened[0] + 1
