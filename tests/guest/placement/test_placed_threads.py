"""Real masks under each runtime, on 2 sockets of 4 cores with 2 threads: CPU 2n+1 is 2n's twin."""

import contextlib
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import lab
from lab.probes import masks, warnings

SOURCES = lab.SOURCE / "tests/programs/placement"
PROBE = ["-O2", "-D_GNU_SOURCE", "-fopenmp", "threads.c", "helper.c", "pool.c"]
BUILDS = {
    "llvm": ["clang", *PROBE],
    "static-openmp": ["gcc", "-static", *PROBE],
    "address": ["gcc", "-fsanitize=address", *PROBE],
    "runtimes": ["g++", "runtimes.cpp", "-ltbb"],
}
PYTHON = """
import os, threading
seen = [None] * 3
def note(i): seen[i] = ",".join(map(str, os.sched_getaffinity(threading.get_native_id())))
threads = [threading.Thread(target=note, args=[i]) for i in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
main, = [line.split()[1] for line in open("/proc/self/status") if "Cpus_allowed_list" in line]
print("python", main, *seen)
"""
# Lasts until the follower, which is the second child of pin, has slept a few more times.
AWAIT_SAMPLES = """
read -r _ _ _ pin _ </proc/$PPID/stat
read -r _ follower _ </proc/$pin/task/$pin/children
naps() { while read -r name n; do case $name in vol*) naps=$n; esac; done </proc/$follower/status; }
naps; enough=$((naps + 6))
while [ $naps -lt $enough ]; do sleep 0.1; naps; done
"""


@pytest.fixture(scope="module")
def built(workspace, guest):
    """The probes that need compilers or libraries which the build does without."""
    for command in BUILDS.values():
        if not shutil.which(command[0]):
            pytest.skip(f"needs {command[0]}")
    compilers = [subprocess.Popen([*command, "-o", workspace / name], cwd=SOURCES)
                 for name, command in BUILDS.items()]
    assert not any([compiler.wait() for compiler in compilers])
    return {"gcc": guest.program("placement/threads"),
            "static": guest.program("placement/threads-static"),
            **{name: workspace / name for name in BUILDS}}


@pytest.fixture(params=["whole", "cpuset", "offline"])
def socket(request, guest):
    """A system, and the CPUs that S1:0-3 means in it."""
    with contextlib.ExitStack() as stack:
        if request.param == "cpuset":
            yield stack.enter_context(guest.cpuset("3,9-12,15")), [9, 10, 12, 15]
        elif request.param == "offline":
            stack.enter_context(guest.offline(10))
            yield guest, [8, 11, 12, 14]
        else:
            yield guest, [8, 10, 12, 14]


def test_every_runtime(socket, built):
    system, cpus = socket

    in_order = [([built[probe], f"{kind}=3"], cpus[1:])
                for probe in ["gcc", "static"] for kind in ["pthreads", "c11", "clone"]]
    in_order += [([built[probe], "sleeper", "openmp"], cpus) for probe in ["gcc", "llvm"]]
    in_order += [([built["static-openmp"], "openmp"], cpus),
                 (["/usr/bin/python3", "-Sc", PYTHON], cpus)]
    any_order = [([built["runtimes"], "std"], cpus[2:]), ([built["runtimes"], "tbb"], cpus),
                 ([built["runtimes"], "openblas"], cpus)]
    # One command, because entering a cpuset costs the emulator more than a probe does.
    script = " && ".join(shlex.join(["pin", "-c", "S1:0-3", *map(str, command)])
                         for command, _ in in_order + any_order)
    outcome = system.run(script, root=False)
    assert outcome.stderr == ""
    found = [placed for _, placed in masks(outcome)]
    found[len(in_order):] = map(sorted, found[len(in_order):])
    assert found == [expected for _, expected in in_order + any_order], outcome


@pytest.mark.parametrize("runtime", ["gcc", "llvm"])
def test_teams(guest, built, runtime):
    def placed(*steps, options=(), **more):
        outcome = guest.pin("-c", "6,4,2,0", *options, built[runtime], *steps, **more)
        return [cpus for _, cpus in masks(outcome)], outcome.stderr

    team = [6, 4, 2, 0]
    assert placed("main", "openmp=4", "openmp=2", "openmp=4") == (
        [[set(team)], team, team[:2], team], "")
    assert placed("openmp=2", "pthreads=2") == ([[6, 4], [2, 0]], "")
    assert placed("own=2", "openmp") == ([[2] * 4], "")
    assert placed("sleeper", "openmp", options=["-s", "1"]) == ([team], "")
    assert placed("openmp", "launch", built["gcc"], "main") == ([team, [set(team)]], "")
    wrapped, said = placed("openmp", env={"OMP_NUM_THREADS": 6})
    assert wrapped == [team + team[:2]] and said.count("\n") == 1


def test_a_static_team_after_a_sleeper(guest, built):
    outcome = guest.pin("-c", "6,4,2,0", built["static-openmp"], "sleeper", "openmp")
    assert masks(outcome) == [("openmp", [6, 4, 2, 0])]


def test_a_sanitized_program_starts(guest, built):
    outcome = guest.pin("-c", "3,1", "env", "ASAN_OPTIONS=", built["address"], "pthreads=1")
    assert masks(outcome) == [("pthreads", [1])]


def test_a_request_replaces_a_launchers_binding(guest, built):
    rank = {"OMPI_COMM_WORLD_RANK": 0}
    bound = ["taskset", "-c", "0", "pin"]
    assert masks(guest.run([*bound, "-c", "5", built["gcc"], "main"], env=rank)) == [("main", [5])]
    assert masks(guest.run([*bound, built["gcc"], "main"], env=rank)) == [("main", [0])]


@pytest.mark.parametrize("scope", [1, 2])
def test_restricted_ptrace(guest, built, scope):
    """Yama's scope 1 is the default of many systems; 2 refuses ptrace to ordinary users."""
    with guest.sysctl("kernel.yama.ptrace_scope", scope):
        outcome = guest.pin("-c", "3,1", built["static"], "pthreads=1", root=False)
        guest.pin("-c", "3,1", "--audit", "-o", "audit.json", built["gcc"], "sleeper", "launch=3",
                  "sh", "-c", AWAIT_SAMPLES, root=False, status=0)
    audit = json.loads(Path("audit.json").read_text())
    assert masks(outcome) == [("pthreads", [1 if scope == 1 else {1, 3}])]
    assert ("ptrace" in outcome.stderr) == ("sampled" in warnings(audit)) == (scope == 2)
    assert [thread["allowed"] for thread in audit["threads"][:3]] == ["3", "1", "1,3"]


def test_on_arm64(guests):
    arm = guests("arm64-smp")
    for probe in ["threads", "threads-static"]:
        outcome = arm.pin("-c", "3-0", arm.program("placement/" + probe), "pthreads=1", "clone=2")
        assert masks(outcome) == [("pthreads", [2]), ("clone", [1, 0])]
