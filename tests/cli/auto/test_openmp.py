"""--auto with the build's own compiler. tests/real has the other runtimes, MPI and Kokkos."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from lab import automatic
from lab.automatic import only_region
from lab.system import need

pytestmark = pytest.mark.usefixtures("perf_events")


@pytest.fixture
def teams(program, uninstrumented):
    return program("auto/teams")


def test_counts_and_calls_are_exact(measure, teams):
    automatic.check_exact_counts(measure, teams)


def test_a_site_is_named_by_function_file_and_line(measure, teams, profiler):
    lines = (automatic.SOURCES / "teams.c").read_text().splitlines()
    line, = [number for number, text in enumerate(lines, 1) if "/* lopsided */" in text]
    report = measure("--auto", "-O", "-g", "faults", teams, "lopsided", status=0).csv
    assert only_region(report, "omp:") == f"omp:lopsided@teams.c:{line}"


def test_a_program_that_is_gone_has_addresses_for_names(measure, teams):
    shutil.copy(teams, "gone")
    report = measure("--auto", "-O", "-g", "faults", "sh", "-c", "./gone brief; rm gone").csv
    assert only_region(report, "omp:").startswith("omp:gone+0x")


def test_markers_nest_both_ways(measure, program):
    measure("--auto", "-g", "faults", "-o", "result.json", program("auto/marked"), status=0)
    report = measure("--report", "result.json", "-O", status=0).csv
    sections = json.loads(Path("result.json").read_text())["runs"][0]["sections"]
    team = only_region(report, "omp:")
    assert {section["region"]: section.get("parent") for section in sections[1:]} == {
        "outer": None, team: "outer", "inner": team}
    assert report.value("faults", region="inner") >= 1000
    assert report.value("faults", region=only_region(report, "omp:")) >= 1000


def test_short_and_frequent_ones_are_thinned_and_say_so(measure, teams):
    measure("--auto", "-g", "faults,task-clock", "-o", "result.json", teams, "brief", 200000,
            status=0)
    assert "thinned" in measure("--report", "result.json", "-V", status=0).stdout
    report = measure("--report", "result.json", "-O", status=0).csv
    region = only_region(report, "omp:")
    assert report.value("Calls", region=region) == 200000
    assert report.status("faults", region=region) == "scaled"
    assert report.value("task-clock", region=region) <= 1.001e9 * report.value("Work [s]",
                                                                               region=region)


def test_one_that_is_as_short_as_the_markers_says_so(measure, teams):
    """A run in which the region is preempted has no cause to."""
    runs = (measure("--auto", "-O", teams, "brief", 20, status=0) for _ in range(20))
    done = next(run for run in runs if "distorted by the markers" in run.stderr)
    assert "cw_region_sample" not in done.stderr


def test_rules_and_comparisons_take_the_efficiencies(measure, teams):
    for name in "a.json", "b.json":
        measure("--auto", "-o", name, teams, "serial", status=0)
    failed = measure("--report", "a.json", "--fail-if", "Thread parallel efficiency<80", status=1)
    assert "FAILED" in failed.stdout
    measure("--report", "a.json", "--fail-if", "Serial share>100", status=0)
    region = only_region(measure("--report", "a.json", "-O").csv, "omp:")
    measure("--report", "a.json", "--fail-if", f"Imbalance@{region}>100", status=0)
    assert "Thread load balance" in measure("--compare", "a.json", "b.json", status=0).stdout


def test_programs_in_turn_have_no_common_efficiency(measure, teams):
    report = measure("--auto", "-O", "sh", "-c", '"$0" brief; "$0" brief', teams, status=0).csv
    row = report.row("Thread load balance [%]", region="")
    assert row["status"] == "not-counted" and "one after another" in row["note"]


def test_without_perf_event_times_remain(host, program, teams):
    report = host.run([program("counting/filtered"), errno.EPERM, "measure", "--auto", "-O", teams,
                       "lopsided"], status=0).csv
    assert report.value("Work [s]", region=only_region(report, "omp:")) >= 0.2


def test_a_list_chooses_the_adapters(measure, teams):
    assert "No OpenMP region" in measure("--auto=mpi,kokkos", teams, "brief", status=0).stderr
    assert "omp:" not in measure("--advise", "--auto=mpi", "-V", teams, "brief", status=0).stderr
    assert "omp:" in measure("--auto=omp", teams, "brief", status=0).stderr


@pytest.mark.parametrize("options, message", [
    (["--auto=cuda"], "list of omp, mpi and kokkos, not 'cuda'"),
    (["--auto", "omp,mpi"], "must follow a '=': --auto=omp,mpi"),
    (["--auto", "-g", "OS", "-g", "CPI"], "add --separate"),
    (["--auto", "-t", "1s"], "cannot be used together"),
    (["--advise", "-g", "OS"], "cannot be used together")])
def test_what_cannot_work_is_refused(measure, options, message):
    assert message in measure(*options, "true", status=125).stderr


def test_a_static_program_is_named_and_runs(host, measure):
    need("cc")
    host.run("cc -static -x c - -o static", input="int main(void) { return 3; }", status=0)
    assert measure("--auto", "./static", status=3).stderr.startswith("measure: ./static is static")


def test_another_kokkos_tool_is_left_alone(measure, uninstrumented):
    outcome = measure("--auto", "printenv", "KOKKOS_TOOLS_LIBS", env={"KOKKOS_TOOLS_LIBS": "a.so"})
    assert outcome.stdout == "a.so\n" and "names the tool a.so" in outcome.stderr
