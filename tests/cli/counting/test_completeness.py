"""Work that the counters did not see is never passed off as measured."""

import errno
import os
import re
import signal
import sys
from subprocess import PIPE

import pytest

from cli.regions.marked import scene

pytestmark = pytest.mark.usefixtures("perf_events")


@pytest.mark.parametrize("refused", [False, True])
def test_a_job_that_outlives_the_program_makes_the_counts_partial(host, program, tmp_path, refused):
    wrapper = [program("counting/filtered"), errno.EPERM] if refused else []
    try:
        report = host.run([*wrapper, "measure", "-O", "-g", "OS", "sh", "-c",
                           "sleep 100 >/dev/null 2>&1 & echo $! >job"], status=0).csv
    finally:
        os.kill(int((tmp_path / "job").read_text()), signal.SIGKILL)
    for name in "CPU time [s]", "Page faults", "User time [s]":
        assert report.status(name) == "partial" and "left processes" in report.row(name)["note"]


def test_so_are_the_regions_beside_a_daemon(host, tmp_path):
    script = f"{' '.join(scene(host, 'serial plain 9'))}; setsid sleep 100 >&- 2>&- & echo $! >job"
    try:
        report = host.measure("-m", "-O", "-g", "faults", "sh", "-c", script, status=0).csv
    finally:
        os.kill(int((tmp_path / "job").read_text()), signal.SIGKILL)
    assert report.status("faults", region="work") == "partial"


def test_an_orphan_that_ends_in_time_is_counted_and_reaped(measure, program):
    script = (f"({program('counting/phases')} spin=50 touch=5000 & echo $! >job); "
              "while kill -0 $(cat job) 2>/dev/null; do sleep 0.01; done")
    report = measure("-O", "-g", "OS", "sh", "-c", script, status=0).csv
    assert report.value("User time [s]") + report.value("System time [s]") >= 0.05
    assert report.value("Peak memory [MBytes]") > 20
    assert report.status("CPU time [s]") == report.status("User time [s]") == "measured"


def test_children_from_before_the_run_are_not_the_programs(host, tmp_path):
    try:
        outcome = host.run("sleep 100 >&- 2>&- & echo $! >job; exec measure -O -g OS true",
                           status=0)
    finally:
        os.kill(int((tmp_path / "job").read_text()), signal.SIGKILL)
    assert outcome.csv.status("CPU time [s]") == "measured"


def test_many_short_processes_are_not_taken_for_unseen_work(measure):
    script = "for i in $(seq 300); do /bin/true; done"
    assert measure("-O", "-g", "OS", "sh", "-c", script).csv.status("CPU time [s]") == "measured"


def test_waking_up_is_not_taken_for_unseen_work(measure):
    naps = "import time\nfor _ in range(3000): time.sleep(0.0001)"
    report = measure("-O", "-g", "OS", sys.executable, "-c", naps, status=0).csv
    assert report.value("Voluntary switches") > 1000
    assert report.status("CPU time [s]") == "measured"


def test_nor_is_it_in_a_running_process(host):
    naps = "import time\nprint(flush=True)\nwhile True: time.sleep(0.0001)"
    with host.start([sys.executable, "-c", naps], stdout=PIPE) as target:
        try:
            target.stdout.readline()
            report = host.measure("-O", "-S", "1s", "-g", "faults", "--pid", target.pid, status=0)
        finally:
            target.kill()
    assert report.csv.status("faults") == "measured"


def test_work_that_the_kernel_hides_is_missed_and_its_share_is_told(measure, program):
    """A program that its user may not read loses its events, as a setuid one does."""
    if os.geteuid():
        pytest.skip("needs root, to run a program that another user cannot read")
    measure("-g", "OS", "install", "-m", "111", program("spin"), "hidden", status=0)
    report = measure("-O", "-g", "task-clock,user_time,system_time", "sh", "-c",
                     f"{program('spin')} 20; ./hidden 400", root=False, status=0).csv
    row = report.row("task-clock")
    assert row["status"] == "partial"
    # Only the counter includes what a hypervisor takes away, so the share is not fixed.
    seen_ns, used_ns = int(row["value"]), report.value("user_time") + report.value("system_time")
    assert seen_ns >= 19e6 and used_ns >= 419e6
    share = int(re.match(r"counters missed (\d+)%", row["note"])[1])
    assert share == pytest.approx(100 * (1 - seen_ns / used_ns), abs=1)


def test_faults_that_the_kernel_took_are_said(measure):
    big = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1900K", "count=1", "status=none"]
    report = measure("-O", "-g", "page-faults,task-clock", *big, status=0).csv
    assert report.status("task-clock") == "measured"
    if os.sysconf("SC_PAGESIZE") == 4096:
        assert report.status("page-faults") == "partial"
        assert int(re.search(r"has (\d+) more", report.row("page-faults")["note"])[1]) >= 475


def test_threads_that_each_start_their_successor_are_counted_or_partial(host, program):
    with host.start([program("counting/relay")], stdin=PIPE, stdout=PIPE) as target:
        try:
            target.stdout.readline()
            row = host.measure("-O", "-S", "200ms", "-g", "faults", "--pid", target.pid,
                               status=0).csv.row("faults")
        finally:
            target.kill()
    assert row["status"] == "partial" or int(row["value"]) > 0


def test_process_ids_that_go_round_make_no_orphan_of_our_own_helper(host):
    namespace = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]
    last_id = "/proc/sys/kernel/ns_last_pid"
    if host.run([*namespace, "sh", "-c", f"echo 9 >{last_id}"]).status != 0:
        pytest.skip("optional: needs a PID namespace whose next id can be set")
    script = f"echo 300 >{last_id}; sleep 0.3; echo 100 >{last_id}; sleep 0.3"
    report = host.run([*namespace, "measure", "-O", "-g", "OS", "sh", "-c", script], status=0).csv
    assert report.status("User time [s]") == "measured"
