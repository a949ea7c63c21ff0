"""--per-process, and --pid for a process that runs already."""

import os
from contextlib import contextmanager
from subprocess import PIPE

import pytest

from lab.probes import cpus_of, masks

# The barrier makes each worker take one of the two jobs.
POOL = """
import multiprocessing, sys
def keep(barrier):
    global both
    both = barrier
def mask(_=None):
    return [line.split()[1] for line in open("/proc/self/status") if "Cpus_allowed_list" in line][0]
def job(_):
    both.wait()
    return mask()
if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    with context.Pool(2, keep, [context.Barrier(2)]) as pool:
        print(mask(), *pool.map(job, range(2), 1))
"""

WAITER = ["/usr/bin/python3", "-Suc", """
import sys, threading
threads = [threading.Thread(target=threading.Event().wait, daemon=True) for _ in range(2)]
for thread in threads: thread.start()
print(*(thread.native_id for thread in [threading.main_thread(), *threads]))
sys.stdin.read()
"""]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("tool", [["pin", "-c"], ["measure", "-o", "report.txt", "-C"]],
                         ids=["pin", "measure"])
def test_workers_get_a_cpu_each(host, on_pair, pair, tmp_path, tool, method):
    (tmp_path / "pool.py").write_text(POOL)
    outcome = host.run([*tool, on_pair[1], "--per-process", "/usr/bin/python3", "pool.py", method],
                       status=0)
    parent, *workers = map(cpus_of, outcome.stdout.split())
    assert parent == set(pair)
    assert sorted(map(sorted, workers)) == [[cpu] for cpu in sorted(pair)]


def test_a_worker_keeps_its_cpu_for_its_threads_and_across_exec(pin, on_pair, pair, program):
    threads = program("placement/threads")
    outcome = pin(*on_pair, "--per-process", threads, "main", "fork", "main", "pthreads=2",
                  "launch", threads, "openmp", "fork", "main")
    assert masks(outcome) == [("main", [set(pair)]), ("main", [pair[0]]),
                              ("pthreads", [pair[0]] * 2), ("openmp", [pair[0]]),
                              ("main", [pair[1]])]
    assert outcome.stderr == ""


def test_a_free_cpu_goes_before_a_shared_one(pin, on_pair, pair, program):
    threads = program("placement/threads")
    outcome = pin(*on_pair, "--per-process", threads, "fork", "launch", "sh", "-c",
                  '"$0" main; "$0" main; :', threads)
    assert masks(outcome) == [("main", [pair[1]])] * 2


def test_a_static_program_is_told_that_its_workers_share(pin, on_pair, pair, program):
    outcome = pin(*on_pair, "--per-process", program("placement/threads-static"), "fork", "main")
    assert masks(outcome) == [("main", [set(pair)])] and "is static" in outcome.stderr


@pytest.mark.parametrize("words", [["--per-process", "--per-thread"], ["--per-process", "-s", "1"],
                                   ["--per-thread", "--set-only"]], ids=" ".join)
def test_options_that_contradict_each_other(pin, on_pair, words):
    assert words[0] in pin(*on_pair, *words, "true", status=125).stderr


@contextmanager
def running(host, command):
    with host.start(command, stdin=PIPE, stdout=PIPE) as process:
        yield [int(word) for word in process.stdout.readline().split()]


@pytest.fixture
def ids(host):
    """The threads of a process that waits, in order of creation."""
    with running(host, WAITER) as found:
        yield found


def test_a_running_process_is_placed(pin, on_pair, pair, ids):
    first, second = ({cpu} for cpu in pair)
    outcome = pin("--pid", ids[0], *on_pair, status=0)
    assert list(map(os.sched_getaffinity, ids)) == [first, second, first]
    assert outcome.stdout == "" and "more threads than" in outcome.stderr
    assert pin("--pid", ids[0], *on_pair, "-s", "1", status=0).stderr == ""
    assert list(map(os.sched_getaffinity, ids)) == [first, set(pair), second]
    pin("--pid", ids[0], *on_pair, "--set-only", status=0)
    assert list(map(os.sched_getaffinity, ids)) == [set(pair)] * 3


def test_a_running_process_is_audited_and_left_as_it_is(pin, cpus, pair, ids):
    os.sched_setaffinity(ids[1], [pair[0]])
    expected = [set(cpus), {pair[0]}, set(cpus)]
    threads = pin("--pid", ids[0], "--audit", "--json", status=0).json["threads"]
    assert [thread["id"] for thread in threads] == ids
    assert [cpus_of(thread["allowed"]) for thread in threads] == expected
    assert list(map(os.sched_getaffinity, ids)) == expected


def test_placing_and_auditing_at_once(pin, pair, ids):
    audit = pin("--pid", ids[0], "-c", pair[0], "--audit", "--json", status=0).json
    assert [thread["allowed"] for thread in audit["threads"]] == [str(pair[0])] * 3


def test_bad_requests_change_nothing(pin, on_pair, cpus, ids):
    for words, cause in [
        ([2**22 + 1, *on_pair], "there is no process"), ([2**32 - 1, "--audit"], "4294967295"),
        ([0, *on_pair], "--pid"), (["x", *on_pair], "'x'"), ([ids[0]], "--audit"),
        ([ids[1], *on_pair], f"thread of process {ids[0]}"),
        ([ids[0], *on_pair, "true"], "runs no program"), ([ids[0], "-c", "S99"], "S99"),
        ([ids[0], *on_pair, "-m"], "--membind"), ([ids[0], *on_pair, "--np", "2"], "--np"),
        ([ids[0], "--audit", "--set-only"], "needs CPUs"),
    ]:
        assert cause in pin("--pid", *words, status=125).stderr
    assert list(map(os.sched_getaffinity, ids)) == [set(cpus)] * 3


def test_a_process_that_has_ended(host, pin, on_pair):
    with host.start(["true"]) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert "has ended" in pin("--pid", process.pid, *on_pair, status=125).stderr


def test_another_users_process(pin, on_pair, ids):
    if os.geteuid() != 0:
        pytest.skip("needs root, to run as two users")
    assert "as its owner" in pin("--pid", ids[0], *on_pair, root=False, status=125).stderr
