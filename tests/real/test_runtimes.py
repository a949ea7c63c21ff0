"""The runtimes that need more than a CPU for each new thread."""

import os
import platform
import re
from subprocess import PIPE

import pytest

import lab
from lab.probes import cpus_of, masks
from lab.system import need

THROUGH_A_SCRIPT = ["sh", "-c", '"$@"; exit', "sh"]
both_ways = pytest.mark.parametrize("script", [[], THROUGH_A_SCRIPT], ids=["direct", "script"])

NODE = """
const status = require("fs").readFileSync("/proc/thread-self/status", "utf8");
console.log("where", status.match(/Cpus_allowed_list:\\t(.*)/)[1]);
process.stdin.resume();
"""


def places(outcome):
    return [cpus_of(text) for text in re.findall("^where (.*)", outcome.stdout, re.MULTILINE)]


def test_a_clang_openmp_program_forks(host, pin, on_pair, pair):
    need("clang")
    sources = [lab.SOURCE / "tests/programs/placement" / name
               for name in ["threads.c", "helper.c", "pool.c"]]
    host.run(["clang", "-D_GNU_SOURCE", "-fopenmp", *sources, "-o", "llvm"], status=0)
    outcome = pin("-c", on_pair, "./llvm", "openmp", "fork", "openmp", "fork", "openmp",
                  "launch", host.program("placement/threads"), "main", "openmp")
    team = ("openmp", list(pair))
    assert masks(outcome) == [team, team, team, ("main", [set(pair)]), team]
    assert outcome.stderr == ""


@pytest.mark.parametrize("tool", [["pin", "-c"], ["measure", "-o", "report.txt", "-C"]],
                         ids=["pin", "measure"])
def test_per_thread_places_java_which_still_sees_two_processors(host, java, on_pair, pair, tool):
    outcome = host.run([*tool, on_pair, "--per-thread", *java], status=3)
    assert "workers 2\n" in outcome.stdout and places(outcome) == [{pair[1]}]
    assert "threads share the" not in outcome.stderr


@both_ways
def test_per_thread_places_go_but_not_its_child(pin, go, on_pair, pair, script):
    outcome = pin("-c", on_pair, "--per-thread", *script, *go, status=4)
    thread, child = places(outcome)
    assert "workers 2\n" in outcome.stdout and len(thread) == 1 and child == set(pair)


def test_the_note_on_a_managed_runtime_comes_once_or_not_at_all(pin, go, on_pair):
    thrice = ["sh", "-c", '"$0"; "$0"; exec "$0"', *go]
    assert pin("-c", on_pair, *thrice, status=4).stderr.count("--per-thread") == 1
    assert pin("-c", on_pair, "-q", *thrice, status=4).stderr == ""


def test_node_is_confined(pin, on_pair, pair):
    need("node")
    outcome = pin("-c", on_pair, "node", "-e", NODE, status=0)
    assert places(outcome) == [set(pair)] and "Node's threads share" in outcome.stderr
    assert places(pin("-c", on_pair, "--per-thread", "node", "-e", NODE)) == [{pair[0]}]


def test_a_running_managed_runtime_is_confined_too(host, pin, on_pair, pair):
    need("node")
    with host.start(["node", "-e", NODE], stdin=PIPE, stdout=PIPE) as node:
        node.stdout.readline()
        assert "--per-thread" in pin("--pid", node.pid, "-c", on_pair, status=0).stderr
        assert os.sched_getaffinity(node.pid) == set(pair)
        pin("--pid", node.pid, "-c", on_pair, "--per-thread", status=0)
        assert os.sched_getaffinity(node.pid) == {pair[0]}


def test_gromacs_in_a_script_keeps_its_own_thread_counts(pin, mdrun, on_pair):
    outcome = pin("-c", on_pair, *THROUGH_A_SCRIPT, *mdrun, status=0)
    assert "Using 1 OpenMP thread" in outcome.stderr


@both_ways
@pytest.mark.parametrize("tool", [["pin", "-c"], ["measure", "-m", "-o", "report.txt", "-C"]],
                         ids=["pin", "measure"])
def test_a_32_bit_program_is_confined_with_a_note(host, on_pair, tool, script):
    # glibc itself is a dynamic program, which prints its version.
    libc = "/lib32/libc.so.6"
    if platform.machine() != "x86_64":
        pytest.skip("optional: needs an x86-64 machine")
    if not os.path.exists(libc):
        pytest.skip("needs libc6-i386")
    if host.run(["sh", "-c", libc]).status:
        pytest.skip("optional: this kernel runs no 32-bit programs")
    outcome = host.run([*tool, on_pair, *script, libc], status=0)
    assert "GNU C Library" in outcome.stdout and "ld.so" not in outcome.stderr
    assert outcome.stderr.count("libc.so.6 is no 64-bit") == 1
