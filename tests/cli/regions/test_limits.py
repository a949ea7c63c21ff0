"""Regions at their limits, and in a process that ends in the middle of a marker."""

import pytest

from cli.regions.marked import Faults, calls, faults, marked, scene, warnings

pytestmark = pytest.mark.usefixtures("perf_events")


@pytest.mark.parametrize("whole_process", [0, 1])
def test_a_signal_handler_may_exit_from_within_a_marker(host, whole_process, uninstrumented):
    for _ in range(10):
        report = marked(host, f"serial interrupted {whole_process}", status=43).csv
        assert faults(report, "finished") == Faults(100) and calls(report, "busy") >= 1
        assert report.status("page-faults", region="busy") == "measured"


def test_a_program_that_reports_by_itself_may_too(host, uninstrumented):
    for _ in range(10):
        outcome = host.run(scene(host, "serial interrupted 0"), status=43,
                           env={"COREWISE_REGIONS": "page-faults"})
        assert "finished" in outcome.stderr


def test_names_with_one_hash_stay_apart_in_any_order(host):
    first, second = "costarring", "liquid"
    report = marked(host, f"serial named {first} {second} {second} {first} x {second}").csv
    assert (faults(report, first), faults(report, second)) == (Faults(1 + 4), Faults(2 + 3 + 6))


def check_filled(outcome):
    assert "use fewer names" in outcome.stdout
    assert "no room for more regions or threads (calls ignored: 2)" in warnings(outcome)
    assert "work" in outcome.stderr


def test_a_region_beyond_the_limit_is_refused_and_the_others_go_on(host):
    outcome = host.measure("-m", "-g", "page-faults", *scene(host, "serial fill"), status=0)
    check_filled(outcome)
    assert outcome.stdout.startswith("250000: there is room for 250000 regions")


def test_so_is_one_beyond_the_memory_that_ulimit_leaves(host):
    outcome = host.run(["prlimit", f"--fsize={2 << 20}", *scene(host, "serial fill")], status=0,
                       env={"COREWISE_REGIONS": "page-faults"})
    check_filled(outcome)
    assert "2 MiB" in outcome.stdout


def test_there_may_be_64_groups(host):
    report = marked(host, "serial plain 5", groups=["page-faults"] * 64).csv
    assert faults(report, "work") == Faults(5)
    assert "64" in marked(host, "serial plain 5", groups=["page-faults"] * 65, status=125).stderr
