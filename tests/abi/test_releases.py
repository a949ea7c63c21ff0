"""Builds each release from git, and gives today's build what was made with it."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import lab
from abi.kept import holds, values
from lab import stage
from lab.system import Host

RELEASES = ["77357ca", "9139c50"]
COMPAT = "libexec/corewise/compat"


@pytest.fixture(scope="module", params=RELEASES)
def release(request, workspace):
    """A host with that release installed, and with its source as `source`."""
    source = workspace / request.param
    archive = subprocess.run(["git", "-C", lab.SOURCE, "archive", request.param],
                             capture_output=True)
    if archive.returncode:
        pytest.skip(f"optional: this checkout lacks the commit {request.param}")
    source.mkdir()
    subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    stage.check_output("meson", "setup", source / "build", source, "-Dtests=false",
                       "-Doptimization=0", "-Ddebug=false")
    stage.check_output("ninja", "-C", source / "build")
    host = Host(stage.install(source / "build", source / "prefix"))
    host.source = source
    return host


def libraries(host):
    return {"LD_LIBRARY_PATH": f"{host.prefix}/lib:{host.prefix}/{COMPAT}/lib"}


def link(release, compiler, source, *flags):
    """With no run path, so that LD_LIBRARY_PATH chooses the library."""
    prefix = release.prefix
    release.run([compiler, release.source / source, f"-I{release.source}/tests/programs/common",
                 f"-I{prefix}/include", f"-I{prefix}/{COMPAT}/include", f"-L{prefix}/lib",
                 f"-L{prefix}/{COMPAT}/lib", "-D_GNU_SOURCE", "-pthread", *flags], status=0)
    return "./a.out"


def without_numbers(text):
    return re.sub(r" *[\d.]+(e[+-]\d+)?", " N", text)


def calls(report):
    return {(row["region"], row["value"]) for row in report.rows
            if (row["name"], row["scope"]) == ("Calls", "total")}


@pytest.mark.parametrize("source, arguments, library", [
    ("docs/examples/counters.c", ["page-faults,task-clock"], "corewise"),
    ("docs/examples/monitor.c", ["context-switches"], "corewise"),
    ("tests/programs/papi/count.c", ["touch", 100, 2, "perf::PAGE-FAULTS"], "papi")])
def test_a_program_that_counts_itself_prints_what_it_did(host, release, cpu_wide_events, source,
                                                         arguments, library):
    command = [link(release, "cc", source, f"-l{library}"), *arguments]
    then, now = (each.run(command, env=libraries(each), status=0).stdout
                 for each in (release, host))
    assert re.search(r"\d", then) and without_numbers(now) == without_numbers(then)


@pytest.mark.parametrize("source", ["sequence.c", "regions.c"])
def test_a_papi_program_gets_the_same_answers(host, release, perf_events, source):
    program = link(release, "cc", f"tests/programs/papi/{source}", "-lpapi")
    then, now = (each.run([program], status=0,
                          env={**libraries(each), "PAPI_EVENTS": "perf::PAGE-FAULTS"}).stdout
                 for each in (release, host))
    assert then and now == then


@pytest.mark.parametrize("compiler, source, flags, arguments", [
    ("cc", "docs/examples/triad.c", ["-lcorewise", "-fopenmp"], [1000, 3]),
    ("c++", "docs/examples/regions.cpp", ["-lcorewise"], []),
    ("cc", "tests/programs/liblikwid/markers.c", ["-llikwid"], ["groups"])])
def test_a_marked_program_has_the_same_regions(host, release, perf_events, compiler, source, flags,
                                               arguments):
    program = link(release, compiler, source, *flags)
    then, now = (each.measure("-m", "-O", "-g", "page-faults", program, *arguments, status=0,
                              env=libraries(each)).csv for each in (release, host))
    assert calls(then) and calls(now) == calls(then)


RUNS = {
    "run.json": ["-C", "N:0", "-g", "MEM", "-g", "OS"],
    "audit.json": ["-C", "N:0", "--audit"],
    "regions.json": ["-m", "-g", "OS"],
    "repeats.json": ["-r", 3],
    "sweep.json": ["--scaling", "-C", "N:"],
    "timeline.jsonl": ["-t", "10ms", "-g", "OS"],
}


def store(host, name, options, **more):
    host.measure(*options, "-o", name, host.program("triad"), 100000, 5, status=0,
                 env={**libraries(host), **more})


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_result_opens_whole(host, release, perf_events, name):
    store(release, name, RUNS[name])
    then, now = (each.measure("--report", name, "-O", status=0).csv for each in (release, host))
    assert then.rows and values(then) <= values(now)
    if name.endswith(".json"):
        again = host.measure("--report", name, "--json", status=0).json
        assert holds(again["runs"], json.loads(Path(name).read_text())["runs"])
    host.measure("--report", name, "-o", "page.html", status=0)


def test_a_stored_job_merges_to_the_same_values(host, release, perf_events):
    for rank in range(3):
        store(release, "job/", ["-m", "-g", "OS"], OMPI_COMM_WORLD_RANK=rank,
              OMPI_COMM_WORLD_SIZE=3, OMPI_COMM_WORLD_LOCAL_RANK=0, OMPI_COMM_WORLD_LOCAL_SIZE=1)
    then, now = (each.measure("--report", "job", "-O", status=0).csv for each in (release, host))
    assert {row["rank"] for row in then.rows} >= {"0", "1", "2"} and values(then) <= values(now)


def test_a_saved_machine_has_the_same_domains(host, release):
    release.topo("-o", "node.xml", status=0)
    then, now = (each.pin("--input", "node.xml", "-p", status=0).stdout for each in (release, host))
    assert "Domain N" in then and now == then


def fields(value, path=""):
    """The path of every field in a JSON value, with no regard to places in a list."""
    if isinstance(value, dict):
        return {found for key, inner in value.items()
                for found in {f"{path}.{key}", *fields(inner, f"{path}.{key}")}}
    if isinstance(value, list):
        return {found for inner in value for found in fields(inner, f"{path}[]")}
    return set()


@pytest.mark.parametrize("command", [
    "topo -c --io", "pin -p", "measure -a", "measure --doctor", "measure --explain -g MEM",
    "measure --report repeats.json", "measure --report sweep.json",
    "measure --compare repeats.json repeats.json"])
def test_a_script_finds_every_field_of_the_json(host, release, perf_events, command):
    for name in set(command.split()) & set(RUNS):
        store(release, name, RUNS[name])
    then, now = (fields(each.run([*command.split(), "--json"]).json) for each in (release, host))
    assert then and not then - now
