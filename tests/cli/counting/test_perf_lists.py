"""Lists as perf stat takes them, counted on this kernel and on the stand-in PMU."""

import csv
import errno
import json
import os
import subprocess
from pathlib import Path

import pytest

from lab.system import NOBODY, Wrapped, need

TRACEFS = "/sys/kernel/tracing"
COPY = ["dd", "if=/dev/zero", "of=/dev/null", "count=500", "status=none"]
# It hides whatever this host has mounted, and leaves the real tracefs as it is.
HIDE = f"mount -t tmpfs none {TRACEFS} && mount -t tmpfs none /sys/kernel/debug"


def after(host, script):
    """This host, with a mount namespace of its own for each command."""
    if os.geteuid() or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("needs root, to mount tracefs in a namespace")
    return Wrapped(host, ["unshare", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"])


def events(outcome):
    return {row["name"]: int(row["value"])
            for row in outcome.csv.select(kind="event", scope="total")}


def perf_counts(system, typed, command):
    need("perf")
    system.run(["perf", "stat", "-x", ";", "-o", "perf.csv", "-e", typed, *command], status=0)
    rows = csv.reader(Path("perf.csv").read_text().splitlines(), delimiter=";")
    return {row[2]: int(row[0]) for row in rows if len(row) > 2}


@pytest.fixture
def traced(host, perf_events):
    return after(host, f"{HIDE} && mount -t tracefs nodev {TRACEFS}")


def test_tracepoints_agree_with_perf(traced):
    typed = "{syscalls:sys_enter_write*,syscalls:sys_exit_read},sched:sched_process_[ef][xo][er]?"
    command = ["sh", "-c", f"{' '.join(COPY)}; {' '.join(COPY)}; true"]
    counts = events(traced.measure("-O", "-g", typed, *command, status=0))
    assert counts == perf_counts(traced, typed, command)
    assert (counts["syscalls:sys_enter_write"], counts["sched:sched_process_fork"]) == (1000, 2)


def test_tracepoints_in_regions(traced, program):
    report = traced.measure("-O", "-m", "-g", "syscalls:sys_enter_read,syscalls:sys_enter_fsync",
                            program("regions/serial"), "plain", 10, status=0).csv
    assert report.value("syscalls:sys_enter_fsync", region="work") == 0
    reads = report.row("syscalls:sys_enter_read", region="work")
    assert int(reads["value"]) == 1 and "own reads" in reads["note"]


def test_tracefs_may_be_mounted_anywhere(host, perf_events):
    node = after(host, f"(mount -t tracefs nodev {TRACEFS}; :) && {HIDE} && "
                       "mount -t tracefs nodev /sys/kernel/debug")
    outcome = node.measure("-O", "-g", "syscalls:sys_enter_write/name=w/", *COPY, status=0)
    assert events(outcome) == {"w": 500}


def test_mistyped_tracepoints(traced):
    assert "did you mean sched:sched_switch?" in traced.measure(
        "-g", "sched:sched_swich", "true", status=125).stderr
    assert "no tracepoint matches" in traced.measure("-g", "sched:zz*", "true", status=125).stderr


@pytest.mark.parametrize("make, status, words", [
    ("true", "unsupported", "mount -t tracefs"),
    (f"chmod 700 {TRACEFS}", "denied", "chmod"),
    (f"install -D -m 400 /dev/null {TRACEFS}/events/sched/sched_switch/id", "denied", "chmod"),
])
def test_a_user_without_tracefs_gets_the_remedy(host, make, status, words):
    node = after(host, f"umount -a -t tracefs; {HIDE} && {make}")
    report = node.run(["setpriv", f"--reuid={NOBODY}", "measure", "-O", "-g",
                       "sched:sched_switch,sched:sched_s*", "true"], status=0).csv
    rows = [row for row in report.rows if row["name"].startswith("sched:")]
    assert [(row["status"], words in row["note"]) for row in rows] == 2 * [(status, True)]


def test_a_breakpoint_agrees_with_perf(host, program, perf_events):
    command = [program("counting/watched"), 1234]
    typed = f"mem:{host.run([command[0]], status=0).stdout.strip()}/8:w:u"
    outcome = host.measure("-O", "-g", typed, *command, status=0)
    if outcome.csv.status(typed) == "unsupported":
        pytest.skip("optional: this machine has no debug registers")
    assert [outcome.csv.value(typed)] == [*perf_counts(host, typed, command).values()] == [1234]


def test_odd_names_survive_every_format(measure, program, perf_events):
    names = ["pf", "a,b", 'x"{y}/', "time", "page-faults", "page-faults#2", "page-faults:u"]
    typed = ",".join(f"faults/name='{name}'/" for name in names[:4])
    measure("-o", "run.json", "-g", f"{typed},page-faults,page-faults,{{page-faults}}:u",
            program("touch"), 1000, status=0)
    counts = events(measure("--report", "run.json", "-O", status=0))
    assert list(counts) == names and len(set(counts.values())) == 1 and counts["pf"] >= 1000
    shown = measure("--report", "run.json", status=0).stdout
    assert all(name in shown for name in names)
    again = measure("--report", "run.json", "--json", status=0).json
    assert again == json.loads(Path("run.json").read_text())


def test_duration_is_the_runtime(measure):
    report = measure("-O", "-g", "duration_time,user_time,system_time", "true", status=0).csv
    assert report.value("duration_time") == pytest.approx(1e9 * report.value("Runtime [s]"))


@pytest.mark.parametrize("options", [[], ["-m"]])
def test_modifiers_reach_the_kernel(host, program, perf_events, options):
    node = host.standin("icelake")
    node.measure(*options, "-g", "r1:H,r2:GI,r3:uh,{r4,r5}:D,r6:e", program("touch"), 1, status=0)
    flags = ["exclude_hv", "exclude_idle", "exclude_host", "exclude_guest", "pinned", "exclusive"]
    assert {(call["config"], *(flag for flag in flags if call[flag]))
            for call in node.opens(pmu="cpu")} == {
        (1, "exclude_hv", "exclude_guest"), (2, "exclude_hv", "exclude_idle", "exclude_host"), (3,),
        (4, "exclude_hv", "pinned"), (5, "exclude_hv"), (6, "exclude_hv", "exclusive")}


@pytest.mark.parametrize("count, is_split", [(8, False), (9, True)])
def test_the_kernel_judges_braces(host, perf_events, count, is_split):
    """Nothing describes this CPU, so without braces a group would have four events."""
    node = host.standin("unknown")
    typed = "{" + ",".join(f"r{code}" for code in range(1, count + 1)) + "}"
    report = node.measure("-O", "-g", typed, "true", status=0).csv
    noted = ["do not fit" in row["note"] for row in report.select(kind="event")]
    assert noted == count * [is_split]
    assert len([call for call in node.opens(pmu="cpu", leader=-1) if call["pid"]]) == 1 + is_split


def test_a_hidden_extra_register_is_explained(host, perf_events):
    node = host.standin("icelake", errors={"cpu": errno.ENXIO})
    row = node.measure("-O", "-g", "cpu/event=0xb7,offcore_rsp=1,name=far/", "true").csv.row("far")
    assert row["status"] == "unsupported" and "Virtual machines hide" in row["note"]


def test_a_pmu_that_cannot_count_in_guests(host, program, perf_events):
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    with open(node.files.folder / "rules", "a") as rules:
        rules.write("cpu 4 host 0 0\n")
    report = node.measure("-O", "-g", "instructions,cycles:G", program("touch"), 1000).csv
    assert report.value("instructions") >= 1000 and report.status("cycles:G") == "unsupported"
