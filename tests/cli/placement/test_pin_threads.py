import platform
import shutil
from pathlib import Path

import pytest

from lab.probes import masks


@pytest.fixture
def threads(program):
    return program("placement/threads")


@pytest.mark.parametrize(
    "kind", ["pthreads", "c11", "clone"] + ["syscall"] * (platform.machine() == "x86_64"))
def test_main_narrows_at_its_first_thread(pin, on_pair, pair, probe, kind):
    outcome = pin(*on_pair, probe, "main", f"{kind}=1", "main")
    assert masks(outcome) == [("main", [set(pair)]), (kind, [pair[1]]), ("main", [pair[0]])]
    assert outcome.stderr == ""


def test_many_threads_wrap_round_with_one_warning(pin, on_pair, pair, probe):
    outcome = pin(*on_pair, probe, "pthreads=200")
    assert masks(outcome) == [("pthreads", [pair[1], pair[0]] * 100)]
    assert outcome.stderr.count("\n") == 1 and "more threads than" in outcome.stderr
    assert pin("-q", *on_pair, probe, "pthreads=3", status=0).stderr == ""


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_one_warning_serves_all_processes_of_a_run(pin, on_pair, probe, shell):
    script = '"$0" pthreads=3 & env -i "$0" pthreads=3; wait; exec "$0" pthreads=3'
    for _ in range(2):
        assert pin(*on_pair, shell, "-c", script, probe, status=0).stderr.count("\n") == 1


def test_the_warnings_mark_goes_with_the_run(pin, on_pair):
    mark = int(pin(*on_pair, "printenv", "COREWISE_PIN_ONCE", status=0).stdout, 16)
    segments = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
    assert mark not in [int(line.split()[1]) for line in segments]


def test_a_joined_thread_gives_its_cpu_back(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, threads, "pthreads=1", "c11=1", "pthreads=1")
    assert [cpus for _, cpus in masks(outcome)] == [[pair[1]]] * 3
    assert outcome.stderr == ""


def test_skipped_threads_use_no_cpu(pin, on_pair, pair, probe):
    outcome = pin(*on_pair, "-s", "5", probe, "pthreads=3")
    assert masks(outcome) == [("pthreads", [set(pair), pair[1], set(pair)])]


def test_a_known_helper_uses_no_cpu(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, threads, "helper", "pthreads=1")
    assert masks(outcome) == [("helper", [set(pair)]), ("pthreads", [pair[1]])]


def test_openmp_goes_by_thread_number(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, threads, "main", "sleeper", "openmp")
    assert masks(outcome) == [("main", [set(pair)]), ("openmp", list(pair))]
    assert outcome.stderr == ""


def test_a_larger_team_wraps_round(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, threads, "openmp", env={"OMP_NUM_THREADS": 5})
    assert masks(outcome) == [("openmp", [*pair, *pair, pair[0]])]
    assert outcome.stderr.count("more threads than") == 1


def test_the_users_openmp_binding_is_overruled_aloud(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, threads, "openmp", env={"GOMP_CPU_AFFINITY": pair[1]})
    assert masks(outcome) == [("openmp", list(pair))]
    assert "overrules GOMP_CPU_AFFINITY" in outcome.stderr


def test_set_only_confines_and_sets_nothing(host, pin, on_pair, pair, probe):
    assert masks(pin(*on_pair, "--set-only", probe, "pthreads=1")) == [("pthreads", [set(pair)])]
    assert pin(*on_pair, "--set-only", "env").stdout == host.run(["env"]).stdout


@pytest.mark.parametrize("index", [0, 1])
def test_the_programs_own_masks_stand(pin, on_pair, pair, probe, index):
    own = pair[index]
    assert masks(pin(*on_pair, probe, f"own={own}", "pthreads=2")) == [("pthreads", [own, own])]
    assert masks(pin(*on_pair, probe, f"attribute={own}")) == [("attribute", [own])]
    outcome = pin(*on_pair, "taskset", "-c", own, probe, "pthreads=1", "fork", "main")
    assert masks(outcome) == [("pthreads", [own]), ("main", [own])]


def test_an_own_mask_holds_for_a_team(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, "taskset", "-c", pair[1], threads, "openmp")
    assert masks(outcome) == [("openmp", [pair[1]] * 2)]
    assert outcome.stderr == ""


def test_a_forked_process_starts_afresh(pin, on_pair, pair, probe):
    outcome = pin(*on_pair, probe, "sleeper", "fork", "main", "pthreads=1")
    assert masks(outcome) == [("main", [set(pair)]), ("pthreads", [pair[1]])]


@pytest.mark.parametrize("launcher", [
    ["env"],
    ["env", "-i"],
    ["env", "LD_PRELOAD=libm.so.6"],
    ["env", "-i", "LD_PRELOAD="],
    ["sh", "-c", '"$@"; :', "sh"],
    ["/usr/bin/python3", "-c", "import subprocess, sys, threading\n"
     "threading.Thread(target=subprocess.run, args=[sys.argv[1:]]).start()"],
    *(["threads", "sleeper", f"launch={way}"] for way in range(6)),
    *(["threads-static", "sleeper", f"launch={way}"] for way in (0, 3)),
], ids=lambda words: words[0] + words[-1][-2:])
def test_a_launcher_changes_nothing(pin, program, on_pair, pair, probe, launcher):
    if launcher[0].startswith("threads"):
        launcher = [program("placement/" + launcher[0]), *launcher[1:]]
    outcome = pin(*on_pair, *launcher, probe, "main", "pthreads=1")
    assert masks(outcome) == [("main", [set(pair)]), ("pthreads", [pair[1]])]
    assert outcome.stderr == ""


def test_a_cleared_environment_gets_back_only_the_placement(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, "env", "-i", threads, "sleeper", "openmp")
    assert masks(outcome) == [("openmp", list(pair))]
    lines = pin(*on_pair, "env", "-i", "A=1", "LD_PRELOAD=libm.so.6", "env", status=0).stdout
    found = dict(line.split("=", 1) for line in lines.splitlines() if "COREWISE_PIN_" not in line)
    assert list(found) == ["A", "LD_PRELOAD", "OMP_PLACES", "OMP_PROC_BIND"]
    assert found["LD_PRELOAD"].startswith("libm.so.6:/")


def test_an_inner_pin_can_end_the_placing(pin, on_pair, pair, threads):
    outcome = pin(*on_pair, "pin", "--set-only", *on_pair, "env", "-i", threads, "pthreads=1")
    assert masks(outcome) == [("pthreads", [set(pair)])]


def test_an_inner_pin_replaces_the_outer(pin, on_pair, pair, threads):
    assert masks(pin(*on_pair, "pin", "-c", pair[1], threads, "openmp")) == [("openmp", [pair[1]])]


def test_a_prefix_with_blanks(host, prefix, tmp_path, on_pair, pair, probe):
    for folder in ["bin", "libexec"]:
        shutil.copytree(prefix / folder, tmp_path / "my tools" / folder, symlinks=True)
    # As after activate.sh, the search path has a folder inside the placer's.
    outcome = host.run([tmp_path / "my tools/bin/pin", *on_pair, "env", probe, "pthreads=1"],
                       env={"LD_LIBRARY_PATH": tmp_path / "my tools/libexec/corewise/compat/lib"})
    assert masks(outcome) == [("pthreads", [pair[1]])]
    assert outcome.stderr == ""


def test_a_lone_pin_names_the_missing_file(host, prefix, tmp_path, on_pair):
    (tmp_path / "bin").mkdir()
    shutil.copy(prefix / "bin/pin", tmp_path / "bin")
    assert "placer.so is missing" in host.run(["bin/pin", *on_pair, "true"], status=125).stderr
