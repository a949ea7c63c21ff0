"""A job's report says where each rank ran, whoever bound it."""

import json
from pathlib import Path

import pytest

from lab.probes import warnings

# As hwloc does in MPI_Init, it works on another CPU for a while and comes back.
VISITOR = ["/usr/bin/python3", "-c", """
import os, sys, time
home = os.sched_getaffinity(0)
os.sched_setaffinity(0, {int(sys.argv[1])})
while time.process_time() < 0.1: pass
os.sched_setaffinity(0, home)
"""]


def as_rank(rank, count=2):
    return {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": count,
            "OMPI_COMM_WORLD_LOCAL_RANK": rank, "OMPI_COMM_WORLD_LOCAL_SIZE": count}


@pytest.fixture
def job(host):
    """Runs a rank bound to each CPU, as a launcher would, and gives the merged report."""
    def run(cpus, *words):
        for rank, cpu in enumerate(cpus):
            host.run(["taskset", "-c", cpu, "measure", "-g", "page-faults", "-o", "j/", *words],
                     env=as_rank(rank, len(cpus)))
        return host.measure("--report", "j/").stdout
    return run


def test_the_launchers_binding_is_shown(job, measure, cpus):
    lines = job([cpus[1], cpus[0]], "true").splitlines()
    assert [(words[0], words[2]) for words in map(str.split, lines) if "outside" in words] == [
        ("0", f"{cpus[1]},"), ("1", f"{cpus[0]},")]
    placement = json.loads(min(Path("j").iterdir()).read_text())["runs"][0]["placement"]
    assert (placement["cpus"], placement["pinned"]) == ([], False)
    assert placement["inherited"] == str(cpus[1])
    measure("--report", "j/", "-o", "j.html", status=0)
    assert f'title="rank 1, bound from outside">{cpus[0]}<' in Path("j.html").read_text()


def test_a_binding_is_shown_outside_a_job_unless_we_pin(host, cpus):
    bound = ["taskset", "-c", cpus[1], "measure", "-g", "page-faults"]
    assert f"{cpus[1]}, bound from outside" in host.run([*bound, "true"], status=0).stderr
    assert "outside" not in host.run([*bound, "-C", cpus[1], "true"], status=0).stderr


@pytest.mark.parametrize("tool", ["pin", "measure"])
def test_a_ranks_own_audit_names_it(host, tool):
    text = host.run([tool, "--audit", "true"], env=as_rank(1), status=0).stderr
    assert "Placement audit of rank 1 on " in text


def test_a_ranks_audit_names_it_as_json(pin):
    assert pin("--audit", "--json", "-o", "-", "true", env=as_rank(1), status=0).json["rank"] == 1


def test_the_merged_report_has_each_ranks_threads(job, cpus):
    audit = job([cpus[1], cpus[0]], "--audit", "true").partition("Placement audit")[2]
    rows = [line.split() for line in audit.partition("Node")[0].splitlines()]
    assert [(row[1], row[3], row[4]) for row in rows if "rank" in row] == [
        ("0:", "true", str(cpus[1])), ("1:", "true", str(cpus[0]))]
    assert "No warnings" in audit


def test_ranks_on_one_cpu_are_warned_of(job, cpus):
    text = " ".join(job([cpus[0], cpus[1], cpus[0]], "--audit", "true").split())
    assert "ranks 0 and 2 on" in text and f"bound to CPU {cpus[0]}" in text
    assert "No warnings" not in text


def test_a_job_with_a_crash_has_warnings(job, cpus):
    text = job(cpus[:2], "--audit", "sh", "-c", "[ $OMPI_COMM_WORLD_RANK = 0 ] || kill -SEGV $$")
    assert "rank 1: the program died of signal 11" in text and "No warnings" not in text


@pytest.mark.parametrize("script, kind, words", [
    ("kill -SEGV $$", "failed", "signal 11"), ("exit 3", "failed", "status 3"),
    ("sh -c 'kill -ABRT $$'; exit 0", "crashed", "(sh) died of signal 6")])
def test_a_failure_is_a_warning(pin, script, kind, words):
    assert "No warnings" not in pin("--audit", "sh", "-c", script).stderr
    assert words in warnings(pin("--audit", "--json", "-o", "-", "sh", "-c", script).json)[kind]


def test_repeats_show_the_last_runs_threads(measure):
    text = measure("-r", 2, "--audit", "-g", "page-faults", "true", status=0).stderr
    assert "Migrations" in text.partition("Placement audit of the last run")[2]


@pytest.mark.parametrize("audit", [[], ["--audit"]])
def test_a_visit_to_other_cpus_is_not_called_an_own_affinity(measure, cpus, perf_events, audit):
    def report(*program):
        outcome = measure("-C", cpus[0], "-g", "page-faults", *audit, *program, status=0)
        return " ".join(outcome.stderr.split())
    visit = report(*VISITOR, cpus[1])
    assert "for a while" in visit and "own affinity" not in visit
    assert "set its own affinity" in report("taskset", "-c", cpus[1], *VISITOR, cpus[1])
