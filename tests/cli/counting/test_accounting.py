"""What the kernel's accounting gives a run, with or without perf_event."""

import errno
import os
import re
import sys
from subprocess import PIPE

import pytest

from cli.library.driver import drive
from lab.report import Report

PAGE = os.sysconf("SC_PAGESIZE")
ACCOUNTS = ["User time [s]", "System time [s]", "Waiting for a CPU [s]", "Voluntary switches",
            "Forced switches", "Peak memory [MBytes]", "Data read [MBytes]",
            "Data written [MBytes]"]


@pytest.fixture(params=["perf_event", "refused"])
def measured(request, host, program):
    wrapper = [program("counting/filtered"), errno.EPERM] if request.param == "refused" else []
    return lambda *words: host.run([*wrapper, "measure", *words], status=0)


def codes(outcome):
    return {notice["code"] for notice in outcome.json["runs"][0]["notices"]}


@pytest.mark.parametrize("group", [[], ["-g", "OS"]])
def test_known_work_shows_in_the_accounts(measured, program, group):
    script = (f"{program('counting/phases')} spin=60 nap=20 touch=20000; "
              "dd if=/dev/zero of=/dev/null bs=1000000 count=30 status=none")
    report = measured("-O", *group, "sh", "-c", script).csv
    user, system, _, voluntary, _, peak, read, written = map(report.value, ACCOUNTS)
    assert user + system >= 0.06 and user > 0 and voluntary >= 20
    assert 20000 * PAGE <= 1e6 * peak <= 3 * 20000 * PAGE
    assert written == pytest.approx(30, abs=0.01) and read == pytest.approx(30, abs=1)
    assert all(report.value(name) is not None for name in ACCOUNTS)


def test_intervals_have_the_accounts_of_a_living_tree(measured, program):
    script = f"dd if=/dev/zero of=/dev/null bs=1000000 count=5 status=none; {program('spin')} 80"
    report = measured("-O", "-t", "10ms", "-g", "OS", "sh", "-c", f"{script}; true").csv
    for name in "bytes-written", "page-faults":
        parts = [int(row["value"]) for row in report.select(name=name, scope="total")
                 if row["time"]]
        assert len(parts) > 1 and sum(parts) == report.value(name, time="")


def test_a_pause_leaves_accounts_out(measured, program):
    os.mkfifo("control")
    os.mkfifo("answer")
    copy = "dd if=/dev/zero of=/dev/null bs=1000000 status=none count="
    script = f"{copy}9; {program('counting/phases')} on; {copy}2"
    report = measured("-O", "-g", "OS", "--paused", "--control", "control,answer", "sh", "-c",
                      script).csv
    assert report.value("Data written [MBytes]") == pytest.approx(2, abs=0.01)


def test_an_event_set_has_its_threads_accounts(host):
    total = drive(host, "set 0 OS spin 50 start spin 20 stop spin 50 read").readings[0]["total"]
    assert 0.019 <= total["User time [s]"].number + total["System time [s]"].number < 0.045
    assert {total[name].status for name in ACCOUNTS} == {"measured"}


def test_a_run_that_other_work_starves_is_told_so(host, program, cpus):
    with host.start(["taskset", "-c", cpus[0], program("spin"), 100000]) as rival:
        try:
            outcome = host.measure("--json", "-o", "-", "-C", cpus[0], "-g", "faults",
                                   program("spin"), 400, status=0)
        finally:
            rival.kill()
    assert "starved" in codes(outcome)


def test_a_notice_tells_the_waiting_time_of_the_table(host, measure, program, cpus):
    """The short processes may end unseen, but the program's own wait is always read at its end."""
    spin = program("spin")
    script = f"for n in $(seq 20); do {spin} 5; done; exec {spin} 400"
    with host.start(["taskset", "-c", cpus[0], spin, 100000]) as rival:
        try:
            measure("-o", "run.json", "-C", cpus[0], "sh", "-c", script, status=0)
        finally:
            rival.kill()
    report = measure("--report", "run.json", "-O", status=0).csv
    text = " ".join(measure("--report", "run.json").stdout.split())
    [told] = re.findall(r"waited about ([\d.]+) s", text)
    assert float(told) == pytest.approx(report.value(ACCOUNTS[2]), rel=0.01, abs=0.01)


def test_time_in_the_kernel_is_pointed_out_for_any_group(measure, program):
    script = "dd if=/dev/urandom of=/dev/null bs=1000000 count=600 status=none"
    assert "kernel-time" in codes(measure("--json", "-o", "-", "-g", "MEM", *script.split()))
    assert "kernel-time" not in codes(measure("--json", "-o", "-", program("spin"), 20))


def test_whole_cpus_have_no_accounts(measure, cpu_wide_events):
    row = measure("-O", "-S", "1ms", "-g", "OS", status=0).csv.row("Forced switches")
    assert (row["status"], row["value"]) == ("unsupported", "") and "whole CPU" in row["note"]


def test_attaching_counts_the_children_that_run_already(host, program, perf_events):
    os.mkfifo("control")
    os.mkfifo("answer")
    script = f"{program('counting/threads')} 1 3000; true"
    with host.start(["sh", "-c", script], stdin=PIPE, stdout=PIPE) as job:
        job.stdout.readline()
        with host.start(["measure", "-O", "-g", "page-faults", "--control", "control,answer",
                         "--pid", job.pid], stderr=PIPE, text=True) as attached:
            with open("control", "w") as control, open("answer") as answer:
                print("on", file=control, flush=True)
                answer.readline()
            job.stdin.close()
            report = Report(attached.stderr.read())
    assert 6000 <= report.value("page-faults") < 6400


def test_attaching_with_too_few_descriptors_names_that(host, program, perf_events):
    with host.start([program("counting/threads"), 40, 1], stdin=PIPE, stdout=PIPE) as target:
        target.stdout.readline()
        outcome = host.run(f"ulimit -n 30; measure -O -S 1ms -g faults --pid {target.pid}")
        target.stdin.close()
    row = outcome.csv.row("faults")
    assert row["status"] == "not-counted" and "open files" in row["note"]


def test_threads_that_ended_before_attaching_are_not_missed(host, measure, perf_events):
    script = ("import threading, time\n"
              "worker = threading.Thread(target=sum, args=[range(300000)])\n"
              "worker.start(); worker.join(); print(flush=True)\n"
              "while True: time.sleep(0.1)")
    with host.start([sys.executable, "-c", script], stdout=PIPE) as server:
        server.stdout.readline()
        report = measure("-O", "-g", "OS", "--pid", server.pid, "-S", "300ms").csv
        server.kill()
    assert report.value("Waiting for a CPU [s]") is not None
