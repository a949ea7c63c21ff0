"""What runtimes see of the placement, and what their child processes inherit."""

import platform

import pytest

from lab.probes import masks

PYTHON = ["/usr/bin/python3", "-Sc"]

# Runs the code in argv[1] in the main thread, once that is pinned. The other thread runs no Python,
# whose locks a raw fork would copy. Calls through `bare` pass the placer by, as Go's do.
WHEN_PINNED = """
import ctypes, os, sys
placed, bare = ctypes.CDLL(None), ctypes.CDLL("libc.so.6")
CLONE, EXECVE = {"x86_64": (56, 59), "aarch64": (220, 221)}[os.uname().machine]
def strings(words):
    return (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)
command, variables = strings(sys.argv[2:]), strings([f"{k}={v}" for k, v in os.environ.items()])
def raw_fork(libc): return libc.syscall(CLONE, *map(ctypes.c_long, [17, 0, 0, 0, 0]))
def raw_exec(libc): libc.syscall(EXECVE, command[0], command, variables)
def show():
    mask = ctypes.create_string_buffer(1024)
    bare.sched_getaffinity(0, 1024, mask)
    cpus = [str(cpu) for cpu in range(8192) if mask.raw[cpu // 8] >> cpu % 8 & 1]
    print("main", ",".join(cpus), flush=True)
    os._exit(0)
def start(child, action): os.waitpid(child, 0) if child else action()
placed.pthread_create(ctypes.byref(ctypes.c_ulong()), None, bare.pause, None)
exec(sys.argv[1])
"""

WAYS_TO_A_CHILD = {
    "syscall-fork": "start(raw_fork(placed), show)",
    "syscall-exec": "raw_exec(placed)",
    "own-assembly": "start(raw_fork(bare), lambda: raw_exec(bare))",
    "vfork": "import subprocess; subprocess.run(sys.argv[2:])",
    "posix_spawn": "os.waitpid(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)",
    "system": "os.system(' '.join(sys.argv[2:]))",
}
if tuple(map(int, platform.libc_ver()[1].split("."))) >= (2, 34):
    WAYS_TO_A_CHILD["_Fork"] = "start(placed._Fork(), show)"
    WAYS_TO_A_CHILD["execveat"] = "placed.execveat(-100, command[0], command, variables, 0)"


@pytest.fixture
def threads(program):
    return program("placement/threads")


@pytest.mark.parametrize("steps", [["helper", "pool"], ["sleeper", "pool"], ["pool=1"]], ids=str)
def test_an_unknown_runtime_sees_the_whole_list_however_late(pin, on_pair, pair, threads, steps):
    outcome = pin(*on_pair, threads, *steps, "main")
    assert masks(outcome)[-2:] == [("pool", [set(pair)] * 3), ("main", [pair[0]])]
    assert outcome.stderr == ""


def test_a_runtime_sees_a_mask_that_the_program_set(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, threads, "sleeper", f"own={pair[1]}", "pool")
    assert masks(outcome) == [("pool", [pair[1]] * 3)]


def test_a_runtime_inside_the_executable_sees_the_whole_list(pin, on_pair, pair, program):
    outcome = pin(*on_pair, program("placement/threads-plain"), "pthreads=1", "main")
    assert masks(outcome) == [("pthreads", [pair[1]]), ("main", [set(pair)])]


def test_python_sees_the_whole_list_unless_it_names_a_thread(pin, on_pair):
    outcome = pin(*on_pair, *PYTHON, """
import os, threading
def show(): print(*(len(os.sched_getaffinity(id)) for id in [0, threading.get_native_id()]))
thread = threading.Thread(target=show)
thread.start()
thread.join()
print(len(os.sched_getaffinity(0)))
""")
    assert (outcome.stdout, outcome.stderr) == ("2 1\n2\n", "")


@pytest.mark.parametrize("visits, restored", [(1, True), (0, False)])
def test_a_mask_that_was_saved_and_restored(pin, on_pair, pair, visits, restored):
    """Without a visit to another CPU in between, the thread has asked for the whole list."""
    code = f"for cpus in {[[pair[1]]] * visits} + [os.sched_getaffinity(0)]:\n"
    outcome = pin(*on_pair, *PYTHON, WHEN_PINNED, code + " os.sched_setaffinity(0, cpus)\nshow()")
    assert masks(outcome) == [("main", [pair[0] if restored else set(pair)])]


def test_a_thread_that_counts_its_one_cpu_is_told_the_way_out(pin, on_pair, threads):
    outcome = pin(*on_pair, threads, "count", "count", status=0)
    assert outcome.stdout == "count 1\n" * 2 and outcome.stderr.count("--set-only") == 1
    outcome = pin(*on_pair, "--set-only", threads, "count", status=0)
    assert (outcome.stdout, outcome.stderr) == ("count 2\n", "")


@pytest.mark.parametrize("way", WAYS_TO_A_CHILD)
def test_a_pinned_threads_child_has_the_whole_list(pin, on_pair, pair, threads, way):
    outcome = pin(*on_pair, *PYTHON, WHEN_PINNED, WAYS_TO_A_CHILD[way], threads, "main")
    assert masks(outcome) == [("main", [set(pair)])]


@pytest.mark.parametrize("way", ["syscall-fork", "vfork", "posix_spawn", "system"])
def test_a_child_keeps_a_mask_that_its_parent_chose(pin, on_pair, pair, threads, way):
    code = f"os.sched_setaffinity(0, [{pair[1]}])\n{WAYS_TO_A_CHILD[way]}"
    outcome = pin(*on_pair, *PYTHON, WHEN_PINNED, code, threads, "main")
    assert masks(outcome) == [("main", [pair[1]])]


def test_taskset_stands_in_a_pinned_threads_child(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, *PYTHON, WHEN_PINNED, WAYS_TO_A_CHILD["own-assembly"],
                  "/usr/bin/taskset", "-c", pair[1], threads, "main")
    assert masks(outcome) == [("main", [pair[1]])]


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "OMP_THREAD_LIMIT"])
def test_a_team_of_one_is_on_the_first_cpu(pin, on_pair, pair, threads, variable):
    outcome = pin(*on_pair, threads, "openmp=1", "pool", "fork", "main", env={variable: 1})
    assert masks(outcome) == [("openmp", [pair[0]]), ("pool", [set(pair)] * 3),
                              ("main", [set(pair)])]
