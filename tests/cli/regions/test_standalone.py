"""Programs that measure themselves, or read their own totals."""

import re

import pytest

from cli.regions.marked import Faults, calls, faults, marked, scene
from lab.report import Report

TEXT, CSV, JSON = range(3)


def lines_of(outcome):
    return [[int(word) if word.lstrip("-").isdigit() else word for word in line.split()]
            for line in outcome.stdout.splitlines()]


def test_markers_are_silent_while_measuring_is_off(host):
    outcome = host.run(scene(host, "standalone off"), status=0)
    assert outcome.stdout + outcome.stderr == ""


def test_a_measure_that_has_gone_leaves_measuring_off(host):
    host.run(scene(host, "standalone off"), env={"COREWISE_MARKER_SOCKET": "corewise-gone"},
             status=0)


def test_a_program_writes_each_format(host, tmp_path):
    def written(form):
        return host.run(scene(host, f"standalone write page-faults {form}"), status=0).stdout

    assert faults(Report(written(CSV)), "work") == Faults(300)
    listed = re.search(r"Region work, group Custom\n\nEvent.*\npage-faults +(\d+)", written(TEXT))
    assert int(listed[1]) == Faults(300)
    (tmp_path / "own.json").write_text(written(JSON))
    assert faults(host.measure("--report", "own.json", "-O", status=0).csv, "work") == Faults(300)


@pytest.mark.parametrize("words, said", [("FLOP_DP 0", "FLOPS_DP"), ("OS 0 S99:0", "S99")])
def test_bad_options_fail_with_a_message(host, words, said):
    assert said in host.run(scene(host, f"standalone write {words}"), status=0).stdout


def test_a_thread_reads_its_totals_alone_or_under_measure(host):
    so_far = [["work", 0, 0, "measured"], ["work", 2, Faults(42), "measured"]]
    assert lines_of(host.run(scene(host, "standalone read"), status=0)) == [[0], *so_far]
    assert lines_of(marked(host, "standalone read")) == [[1], *so_far]


def test_closing_and_starting_again_begins_afresh_and_leaks_no_descriptor(host):
    assert lines_of(host.run(scene(host, "standalone restart 3"), status=0)) == [
        ["work", "thread0", event, Faults(count)]
        for count, event in enumerate(["page-faults", "minor-faults", "page-faults"], 1)]


def test_threads_are_pinned_to_cpus_of_their_own(host, cpus):
    outcome = host.run(scene(host, f"standalone pin {cpus[0]},{cpus[1]}"), status=0)
    assert sorted(outcome.stdout.split()) == sorted(f"1:{cpu}" for cpu in cpus[:2])


def test_one_variable_measures_and_reports_at_the_end(host):
    outcome = host.run(scene(host, "serial end 43"), env={"COREWISE_REGIONS": "OS"}, status=43)
    assert "Region finished, group OS" in outcome.stderr and outcome.stdout == ""
    assert "warning: Region 'unfinished' was still open" in outcome.stderr


def test_a_second_variable_names_the_file(host, tmp_path):
    variables = {"COREWISE_REGIONS": "page-faults;minor-faults", "COREWISE_OUTPUT": "own-%p.csv"}
    assert host.run(scene(host, "serial each"), env=variables, status=0).stderr == ""
    [file] = tmp_path.iterdir()
    assert Report(file.read_text()).value("minor-faults", region="each") == Faults(200)


@pytest.mark.parametrize("variables, said", [
    ({"COREWISE_REGIONS": "FLOP_DP"}, ["COREWISE_REGIONS", "FLOPS_DP"]),
    ({"COREWISE_REGIONS": "OS", "COREWISE_OUTPUT": "no/such.csv"}, ["no/such.csv", "Region work"]),
])
def test_a_bad_variable_is_explained_and_the_program_runs(host, variables, said):
    stderr = host.run(scene(host, "serial plain 1"), env=variables, status=0).stderr
    assert all(part in stderr for part in said), stderr


def test_an_interpreter_measures_twice_and_keeps_its_signals(host, prefix, uninstrumented):
    script = f"""
import ctypes
def signals():
    return [line for line in open("/proc/self/status") if line.startswith(("SigCgt", "SigBlk"))]
before = signals()
library = ctypes.CDLL("{prefix}/lib/libcorewise.so.1")
for name in b"first", b"second":
    result = ctypes.c_void_p()
    assert library.cw_marker_open(None) == 0
    assert library.cw_region_start(name) == library.cw_region_stop(name) == 0
    assert library.cw_marker_close(ctypes.byref(result)) == 0
    assert library.cw_result_save(result, name + b".csv") == 0
assert signals() == before
"""
    host.run(["/usr/bin/python3", "-c", script], status=0)
    for name in "first", "second":
        report = host.run(["cat", f"{name}.csv"]).csv
        assert {row["region"] for row in report.rows} == {"", name} and calls(report, name) == 1


def test_memory_does_not_grow_with_the_calls(host, uninstrumented):
    whole = [faults(marked(host, f"serial empty {count}").csv, "") for count in (10, 100000)]
    assert whole[1] <= whole[0] + 10
