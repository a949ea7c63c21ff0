import pytest

from lab.dropin import likwid
from lab.probes import masks


def variables(outcome):
    return dict(line.split("=", 1) for line in outcome.stdout.splitlines())


@pytest.fixture
def two(host, cpus):
    """The node's first two CPUs, in descending order."""
    return likwid(host, "pin", "-c", "N:1,0", "-p", status=0).stdout.strip()


def test_threads_take_the_list_in_order_but_for_those_skipped(host, program, two):
    first, second = map(int, two.split(","))
    outcome = likwid(host, "pin", "-C", "N:1,0", "-skip", "1", program("placement/threads"),
                     "pthreads=2", "main", status=0)
    assert masks(outcome) == [("pthreads", [{first, second}, second]), ("main", [first])]


def test_the_childs_environment(host, two):
    found = variables(likwid(host, "pin", "-q", "-c", "N:1,0", "-s", "2", "env", status=0))
    assert found.items() >= {
        "OMP_NUM_THREADS": "2", "CILK_NWORKERS": "2", "LIKWID_PIN": two, "LIKWID_HWTHREADS": two,
        "LIKWID_SKIP": "0x2", "LIKWID_SILENT": "true", "LIKWID_NO_ACCESS": "1"}.items()


def test_a_smaller_thread_count_cuts_the_list(host, two):
    found = variables(likwid(host, "pin", "-c", "N:1,0", "env", env={"OMP_NUM_THREADS": 1}))
    assert found["LIKWID_PIN"] == two.split(",")[0] and "LD_PRELOAD" not in found


def test_a_plain_list_in_a_restricted_mask_is_logical(host, cpus):
    confined = ["taskset", "-c", cpus[1]]
    note, listed = likwid(host, "pin", "-c", "0", "-p", before=confined).stdout.splitlines()
    assert note.startswith("INFO:") and listed == str(cpus[1])
    assert likwid(host, "pin", "-c", cpus[0], "-p", before=confined,
                  env={"LIKWID_IGNORE_CPUSET": 1}).stdout == f"{cpus[0]}\n"


def test_arguments_and_status_are_the_programs(host):
    outcome = likwid(host, "pin", "-c", "N:0", "sh", "-c", 'echo "$1"; exit 7', "sh", "a  -b")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (7, "a  -b\n", "")


@pytest.mark.parametrize("words, cause", [
    (["-c", "S99:0", "true"], "no such domain"), (["-c", "E:N:4:1", "true"], "stride"),
    (["-c", "0-99999999", "true"], "too long"), (["-c", "N:0"], "name the program"),
    (["-s", "xyz", "true"], "hexadecimal"), (["-V", "7", "true"], "0 to 3"),
])
def test_mistakes_end_with_1(host, words, cause):
    assert cause in likwid(host, "pin", *words, status=1).stderr
