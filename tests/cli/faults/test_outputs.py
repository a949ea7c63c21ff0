"""Full disks, closed pipes, kills and other users: no result is lost, and nothing is left."""

import os
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from cli.faults import sizes
from lab.system import NOBODY

FAULTS = ["-g", "page-faults"]
MODES = [[], ["-m"], ["-r", 2], ["-t", "1s"], ["--audit"], ["--mpi", "mpich", "--np", 1]]


@pytest.fixture
def as_root():
    if os.geteuid() != 0:
        pytest.skip("needs root, to act as two users")


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_folder_that_is_not_ours_is_refused_before_the_start(measure, mode):
    Path("locked").mkdir(0o555)
    outcome = measure(*mode, "-o", "locked/r.json", "touch", "started", root=False, status=125)
    assert "locked/r.json: Permission denied" in outcome.stderr
    assert os.listdir() == ["locked"]


@pytest.mark.parametrize("mode", ["", "-m", "-r 2", "-t 1s"])
def test_a_disk_that_the_program_fills_loses_no_result(host, mode):
    if host.run("unshare --map-root-user --mount true").status != 0:
        pytest.skip("needs a mount namespace")
    Path("small").mkdir()
    script = f"""mount -t tmpfs -o size=64k none small && echo older >small/r.csv &&
        measure {mode} -O -o small/{'new' if '-t' in mode else 'r'}.csv -g page-faults \
            sh -c 'cat /dev/zero >>small/filler 2>&-; true'
        echo $?; cat small/r.csv; ls -A small"""
    outcome = host.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script], status=0)
    status, older, *files = outcome.stdout.split()
    assert older == "older" and set(files) - {"new.csv"} == {"filler", "r.csv"}
    if "-t" not in mode or status != "0":
        assert status == "125" and "No space left" in outcome.stderr
        assert outcome.csv.select(name="page-faults")


@pytest.mark.parametrize("mode", ["", "-r 2", "-t 1s"])
def test_a_limit_on_file_size_is_as_a_full_disk(host, mode):
    outcome = host.run(f"ulimit -f 0; measure {mode} -O -o r.csv -g page-faults true", status=125)
    assert "File too large" in outcome.stderr and outcome.csv.select(name="page-faults")


def test_a_kill_in_the_middle_of_a_report_leaves_the_older_file_alone(host):
    """The kernel kills a process at its first write beyond the limit on file size."""
    command = sizes.stored_regions(100)
    Path("r.csv").write_text("older")
    before = sorted(os.listdir())
    outcome = host.run(["prlimit", "--fsize=1000", "--core=0", "measure", "-o", "r.csv",
                        *command[1:]])
    assert outcome.status == 128 + signal.SIGXFSZ
    assert sorted(os.listdir()) == before and Path("r.csv").read_text() == "older"


@pytest.mark.parametrize("mode", [[], ["-m"], ["-r", 2]], ids=str)
def test_a_closed_pipe_spares_the_program_and_the_result(host, mode):
    command = ["measure", *mode, *FAULTS, "-O", "-o", "-", "sh", "-c", "cat; touch finished"]
    with host.start(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        process.stdin.close()
        assert b",page-faults," in process.stderr.read()
    assert process.returncode == 125 and os.listdir() == ["finished"]


@pytest.mark.parametrize("mode", [[], ["-m"], ["-r", 2], ["--audit", "-C", "N"]], ids=str)
def test_a_killed_measure_leaves_no_process_and_no_file(host, tmp_path, mode):
    command = ["measure", *mode, *FAULTS, "-o", "r.json", "sh", "-c", "echo; exec sleep 600"]
    with host.start(command, env={"TMPDIR": tmp_path}, stdout=PIPE) as process:
        process.stdout.readline()
        process.kill()
        # Every process that it started holds this pipe.
        assert process.communicate(timeout=200)[0] == b""
    assert os.listdir() == []


def test_another_users_file_in_a_shared_folder_is_refused_before_the_start(measure, as_root):
    Path().chmod(0o1777)
    Path("r.json").touch()
    Path("r.json").chmod(0o666)
    outcome = measure("-o", "r.json", "touch", "started", root=False, status=125)
    assert "another user's" in outcome.stderr and os.listdir() == ["r.json"]


@pytest.mark.parametrize("owner, is_used", [(NOBODY, True), (0, False)])
def test_a_rank_writes_only_to_the_folder_that_its_own_user_marked(measure, as_root, owner,
                                                                   is_used):
    """On another host, anyone could make a folder of the name that the front end chose."""
    token = "0123456789abcdef"
    Path(f".corewise-{token}").touch()
    os.chown(f".corewise-{token}", owner, -1)
    outcome = measure(f"--collect={token}{Path.cwd()}", *FAULTS, "true", root=False, status=0,
                      env={"PMI_RANK": 0, "PMI_SIZE": 1})
    assert Path("rank0.json").exists() == is_used and (token in outcome.stderr) != is_used


def test_region_memory_has_no_name_and_is_closed_to_other_users(host, as_root):
    look = "grep corewise-regions /proc/$PPID/maps; setpriv --reuid=65534 ls /proc/$PPID/fd"
    outcome = host.measure("-m", *FAULTS, "sh", "-c", look)
    assert "/memfd:corewise-regions" in outcome.stdout and "Permission denied" in outcome.stderr


@pytest.mark.parametrize("second", [["-t", "1ms", "-o", "t.json"], ["-t", "1ms", "-o", "link.json"],
                                    ["-o", "t.json"], ["-r", 2, "-o", "t.json"]], ids=str)
def test_a_timelines_file_is_refused_to_others(host, measure, second):
    Path("link.json").symlink_to("t.json")
    command = ["measure", *FAULTS, "-t", "10ms", "-o", "t.json", "sh", "-c", "echo; cat"]
    with host.start(command, stdin=PIPE, stdout=PIPE) as first:
        first.stdout.readline()
        outcome = measure(*second, "touch", "started", status=125)
    assert "another timeline" in outcome.stderr and not Path("started").exists()
    assert first.returncode == 0
    measure("--report", "t.json", "--fail-if", "page-faults<1", status=0)
    measure(*second, "true", status=0)


def test_a_report_does_not_replace_a_timeline_that_began_after_it(host):
    waiting = ["sh", "-c", "echo; cat"]
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    with host.start(["measure", *FAULTS, "-o", "t.csv", *waiting], **pipes) as whole:
        whole.stdout.readline()
        with host.start(["measure", "-g", "task-clock", "-t", "1s", "-o", "t.csv", *waiting],
                        **pipes) as timeline:
            timeline.stdout.readline()
            assert b",page-faults," in whole.communicate()[1] and whole.returncode == 125
    assert ",task-clock," in Path("t.csv").read_text()


def test_a_timeline_that_never_starts_leaves_files_as_they_were(measure):
    Path("old.csv").write_text("older")
    for name in "old.csv", "new.csv":
        measure("-t", "1s", "-o", name, "./absent", status=127)
    assert os.listdir() == ["old.csv"] and Path("old.csv").read_text() == "older"


def test_ranks_may_share_a_device_but_no_file_beside_it(measure):
    rank = {"PMI_RANK": 0, "PMI_SIZE": 2}
    measure("-o", "/dev/null", "true", env=rank, status=0)
    outcome = measure("-o", f"/dev/..{Path.cwd()}/r.json", "true", env=rank, status=125)
    assert "all 2 ranks would write" in outcome.stderr


def test_a_timeline_that_ends_as_a_page_holds_its_file_too(host, measure):
    options = ["-t", "1s", "-o", "t.html"]
    with host.start(["measure", *options, "sh", "-c", "echo; cat"], stdin=PIPE,
                    stdout=PIPE) as first:
        first.stdout.readline()
        assert "another timeline" in measure(*options, "true", status=125).stderr
    assert first.returncode == 0 and "echo; cat" in Path("t.html").read_text()
