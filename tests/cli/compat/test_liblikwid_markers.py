"""liblikwid's markers: with only the LIKWID_* variables, and under the tools."""

import math
from pathlib import Path

import pytest

from cli.compat.liblikwid import (C_FLAGS, PROGRAMS, RESULTS, built, compat, facts, numbers,
                                  on_ours, our_flags, read_results, variables)
from cli.regions.marked import Faults, calls, faults
from lab.dropin import likwid, tables

pytestmark = pytest.mark.usefixtures("perf_events", "uninstrumented")
EFAULT = "-14"
TWO_EVENTS = "page-faults,minor-faults"
either_build = pytest.mark.parametrize("against", ["ours", "debian"])


@pytest.fixture
def play(host, cpus):
    def run(*words, events=TWO_EVENTS, against="ours", **more):
        return host.run([built(host, "markers.c", against), *words],
                        env=variables(host, events, cpus[:2], **more), status=0)
    return run


@either_build
def test_threads_are_listed_in_the_order_of_their_cpus(play, cpus, against):
    outcome = play("threads", cpus[1], cpus[0], against=against)
    assert outcome.stderr == ""
    assert numbers(facts(outcome)[str(cpus[0])]) == [2, 3, 1, Faults(300, 3), Faults(300, 3)]
    counts, regions = read_results()
    assert counts == [2, 2, 1]
    for tag, call_count, pages in ("foo-0", 3, 300), ("foobar-0", 1, 500):
        assert [(row.cpu, row.calls, row.values[0]) for row in regions[tag]] == [
            (cpu, call_count, Faults(pages, 3)) for cpu in cpus[:2]]


@either_build
def test_under_measure(host, measure, cpus, against):
    report = measure("-m", "-O", "-g", TWO_EVENTS, built(host, "markers.c", against), "threads",
                     *cpus[:2], env=on_ours(host), status=0).csv
    assert (calls(report, "foo"), faults(report, "foo")) == (6, Faults(600, 6))


def test_under_likwid_perfctr(host, cpus):
    outcome = likwid(host, "perfctr", "-C", "N:0-1", "-g", "page-faults:PMC0", "-m", "-O",
                     built(host, "markers.c", "debian"), "threads", *cpus[:2], env=on_ours(host))
    table = tables(outcome.stdout)["Region foo,Group 1 Raw"]
    assert [int(count) for count in table["page-faults"][1:]] == [Faults(300, 3)] * 2


@either_build
def test_fortran_with_padded_tags(host, cpus, against):
    outcome = host.run([built(host, "markers.f90", against)],
                       env=variables(host, TWO_EVENTS, cpus))
    assert numbers(facts(outcome)["work"]) == [2, 2, Faults(20, 20)]
    assert list(read_results()[1]) == ["work-0"]


def test_misuse_has_likwids_results(play):
    outcome = play("misuse")
    seen = facts(outcome)
    assert numbers(seen.pop("little room")) == [1, 1, 1, Faults(200, 3), 0]
    assert seen == {
        "before": EFAULT, "after": EFAULT, "reset running": EFAULT, "stop again": EFAULT,
        'likwid_markerStopRegion("unknown")': EFAULT, "unknown": "0 0 0 0 0",
        'likwid_markerResetRegion("unheard of")': EFAULT,
        'likwid_markerRegisterRegion("registered")': "0", 'likwid_markerStartRegion("a")': "0",
        'likwid_markerStopRegion("a")': "0", 'likwid_markerResetRegion("a")': "0"}
    assert list(read_results()[1]) == ["a-0"]
    assert "never stopped" in outcome.stderr


@pytest.mark.parametrize("change, cause", [
    ({"LIKWID_MODE": None}, "LIKWID_MODE is not set"),
    ({"LIKWID_FILEPATH": None}, "LIKWID_FILEPATH is not set"),
    ({"LIKWID_THREADS": "0,x"}, "LIKWID_THREADS"),
    ({"LIKWID_EVENTS": "FLOPS_PD"}, "FLOPS_DP"),
])
def test_a_missing_or_bad_variable_is_named_and_the_program_runs_on(play, cpus, change, cause):
    outcome = play("threads", cpus[0], **change)
    assert cause in outcome.stderr and outcome.stderr.count("liblikwid:") == 1
    assert facts(outcome)[str(cpus[0])] == "0 0 0 0 0"
    assert not Path(RESULTS).exists()


def test_a_region_is_a_tag_in_a_group(play):
    seen = facts(play("groups", events="page-faults|minor-faults"))
    assert [seen[f"group {turn}"] for turn in (1, 2, 3)] == ["0", "1", "0"]
    counts, regions = read_results()
    assert counts == [2, 2, 2]
    assert {tag: (row.calls, row.values) for tag, (row,) in regions.items()} == {
        "a-0": (2, [Faults(400, 3)]), "a-1": (1, [Faults(200, 3)])}


@either_build
def test_a_program_that_registers_on_every_use_and_never_closes(play, against):
    seen = facts(play("never-closes", against=against))
    assert numbers(seen["last"]) == [2, 5, 1, Faults(500, 3), Faults(500, 3)]
    assert seen["file after the child"] == "0"
    assert {tag: row.calls for tag, (row,) in read_results()[1].items()} == {
        "ns::f(int)/a-b.cpp:0-0": 5, "ns::f(int)/a-b.cpp:1-0": 5}
    assert facts(play("read"))["0 regions"] == "2"


def test_results_that_cannot_be_saved_go_to_stderr(play):
    assert "Region a, group Custom" in play("groups", LIKWID_FILEPATH="absent/results").stderr


def test_what_cannot_be_counted_is_nan_with_its_reason(host, cpus):
    node = host.standin("unknown")
    outcome = node.run([built(host, "markers.c"), "rounds", "FLOPS_DP"],
                       env=variables(host, "OS", cpus))
    assert math.isnan(float(facts(outcome)["0 FLOPS_DP DP [MFLOP/s]"]))
    assert "group FLOPS_DP has values that are NaN" in outcome.stderr


@pytest.mark.parametrize("wrapper", ["none", "pin"])
def test_likwid_pin_places_threads_in_the_order_of_the_list(host, cpus, wrapper):
    order = f"{cpus[1]},{cpus[0]}"
    outcome = host.run([*(["pin", "-c", order] if wrapper == "pin" else []),
                        built(host, "markers.c"), "pinned"],
                       env=variables(host, TWO_EVENTS, [order], LIKWID_PIN=order))
    seen = facts(outcome)
    assert (seen["thread"], seen["likwid_pinThread(60000)"]) == (str(cpus[0]), "0")
    assert wrapper == "pin" or seen["main"] == str(cpus[1])


@either_build
def test_rounds_with_other_groups_are_read_back_with_metrics(play, against):
    seen = facts(play("rounds", "OS|minor-faults", "page-faults", "OS", against=against))
    assert [seen[f"{turn} regions"] for turn in range(3)] == ["2", "1", "1"]
    assert seen["0 OS"].startswith("work 1 1 ")
    for name in "0 Custom minor-faults", "1 Custom page-faults", "2 OS Page faults":
        assert float(seen[name]) == Faults(300, 3)
    assert seen["2 OS Runtime (RDTSC) [s]"] == seen["2 OS seconds"]
    assert float(seen["2 OS Page fault rate [1/s]"]) == pytest.approx(
        float(seen["2 OS Page faults"]) / float(seen["2 OS seconds"]))
    assert "1 Custom Runtime (RDTSC) [s]" not in seen


def test_a_program_reads_its_results_under_measure_whose_groups_stand(host, measure):
    seen = facts(measure("-m", "-g", "OS", built(host, "markers.c"), "rounds", "BRANCH", "DATA",
                         env=on_ours(host)))
    assert (seen["1 regions"], float(seen["1 OS Page faults"])) == ("1", Faults(600, 6))


@pytest.mark.parametrize("text, place", [
    ("", "expected the numbers"),
    ("1 2000000000 1\n", ":1:"),
    ("1 1 1\n5:a-0\n", ":2:"),
    ("1 1 1\n0:a-0\n0 0 0 1 1.0 3 1 2\n", ":3:"),
    ("1 2 1\n0:a-0\n", "tag of region 1"),
])
def test_a_damaged_file_is_refused(play, text, place):
    Path(RESULTS).write_text(text)
    outcome = play("read")
    assert facts(outcome) == {"0 regions": "-22"} and place in outcome.stderr


def test_both_interfaces_share_their_regions(host, measure, prefix):
    host.run(["cc", *C_FLAGS, *our_flags(host), f"-I{prefix}/include", f"-L{prefix}/lib",
              f"-Wl,-rpath,{prefix}/lib:{compat(host)}/lib", PROGRAMS / "mixed.c", "-llikwid",
              "-lcorewise", "-o", "mixed"], status=0)
    report = measure("-m", "-O", "-g", "page-faults", "./mixed", status=0).csv
    assert (faults(report, "both"), calls(report, "later")) == (Faults(100, 5), 1)
    assert list(read_results("early.txt")[1]) == ["both-0"]


@pytest.mark.parametrize("minor", range(6))
def test_every_soname_has_the_markers(host, cpus, minor):
    name = f"liblikwid.so.5.{minor}"
    program = built(host, "markers.f90", library=f"-l:{name}")
    assert f"{name} => {compat(host)}" in host.run(["ldd", program], env=on_ours(host)).stdout
    assert facts(host.run([program], env=variables(host, "OS", cpus)))["work"].split()[1] == "2"


def test_advice_is_in_likwids_terms(host, play):
    """An interrupt inside the region makes it long enough, so one run in several must advise."""
    def under_the_tool():
        return host.run([compat(host) / "bin/likwid-perfctr", "-m", "-g", "page-faults", "-g",
                         "minor-faults", built(host, "markers.c"), "empty"], env=on_ours(host))

    for run in lambda: play("empty"), under_the_tool:
        said = (" ".join(run().stderr.split()) for _ in range(10))
        advice = next(text for text in said if "Mark a longer stretch" in text)
        assert "Mark a longer stretch." in advice and "cw_" not in advice
