"""What a monitor needs to run for months: a new log, a way to yield, and no growth."""

import os
import resource
import signal
import sys
from pathlib import Path

import pytest

from lab.monitor import Monitor
from lab.report import HEADER, Report
from lab.waiting import PATIENCE

ASK = "tell() { echo \"$*\" >control; read -r _ <answers; }; "


@pytest.mark.parametrize("name, start", [("log.csv", HEADER), ("log.jsonl", '"timeline"'),
                                         ("log.lp", "corewise_"), ("log.txt", "Timeline of")])
@pytest.mark.parametrize("by_signal", [False, True])
def test_the_log_is_reopened_on_request(host, cpu_wide_events, name, start, by_signal):
    log = Path(name)
    with Monitor(host, "--system", "-g", "page-faults", "-t", "5ms", "-o", log) as monitor:
        monitor.wait_for(lambda: log.read_text().count("\n") > 4, "the first log")
        old = log.rename(f"old-{name}")
        if by_signal:
            monitor.process.send_signal(signal.SIGUSR1)
        else:
            assert monitor.tell("reopen") == "ack"
        monitor.wait_for(lambda: log.exists() and log.read_text().count("\n") > 4, "the new log")
        moved = old.read_text()
        # Without a move nothing changes, and the file is still ours.
        monitor.tell("reopen")
        assert "another timeline" in " ".join(host.measure("-o", log, "true").stderr.split())
    assert old.read_text() == moved and moved.endswith("\n")
    assert start in moved and start in log.read_text()
    if name == "log.csv":
        assert log.read_text().count(HEADER) == 1
        rows = Report(moved).select(name="page-faults")
        *later, total = Report(log.read_text()).select(name="page-faults")
        assert sum(int(row["value"]) for row in rows + later) == int(total["value"])
    if name == "log.jsonl":
        host.measure("--report", log, status=0)


def test_a_log_that_cannot_be_reopened_goes_on_where_it_was(host, cpu_wide_events):
    Path("logs").mkdir()
    with Monitor(host, "--system", "-g", "page-faults", "-t", "5ms", "-o", "logs/a.csv") as monitor:
        monitor.wait_for(Path("logs/a.csv").read_text, "the log")
        Path("logs").rename("away")
        monitor.tell("reopen")
    assert "old file" in " ".join(monitor.log.read_text().split())
    assert Report(Path("away/a.csv").read_text()).value("page-faults", time="") is not None


def test_the_counters_are_given_up_until_the_last_borrower_is_done(host, cgroup, program):
    """The stand-in's `instructions` count page faults."""
    node = host.standin("icelake", faults={"cpu": [0xc0]})
    host.run("mkfifo control answers", status=0)
    touch = f'sh -c \'echo $$ >{cgroup.folder}/cgroup.procs; exec {program("touch")} "$0"\''
    script = (f"{ASK} {touch} 2000; tell yield a; tell yield b; tell yield a; {touch} 20000;"
              f"tell reclaim a; {touch} 20000; tell reclaim b; {touch} 2000")
    report = node.measure("-O", "--cgroup", cgroup.path, "-g", "cpu/event=0xc0,name=core/,faults",
                          "--control", "control,answers", "-t", "5ms", "sh", "-c", script,
                          status=0).csv
    total = report.row("core", cgroup.path, time="")
    assert total["status"] == "partial" and "given up" in total["note"]
    assert 4000 <= int(total["value"]) < 20000
    assert report.value("faults", cgroup.path, time="") >= 44000
    assert report.status("faults", cgroup.path, time="") == "measured"
    intervals = [row for row in report.select(name="core", scope=cgroup.path) if row["time"]]
    given_up = [row for row in intervals if "given up" in row["note"]]
    assert given_up and all(row["value"] == "" for row in given_up)


def test_unknown_commands_are_answered(host, cpu_wide_events):
    with Monitor(host, "--system", "-g", "page-faults") as monitor:
        assert [monitor.tell(command) for command in ["yield", "reclaim", "on now", "yields"]] == [
            "ack", "ack", "unknown command", "unknown command"]


@pytest.mark.parametrize("name", ["out.prom", "out.lp", "out.jsonl"])
def test_memory_and_descriptors_stay_flat_as_jobs_come_and_go(host, cgroup, uninstrumented, name):
    def churn(numbers):
        for first in numbers:
            jobs = [cgroup.add(f"slurm/job_{first + n}/step") for n in range(10)]
            monitor.tell("yield job")
            for job in jobs:
                job.folder.rmdir()
                job.folder.parent.rmdir()
            monitor.tell("reclaim job")
        monitor.wait_for(lambda: monitor.footprint()[1] == descriptors, "the cgroups to be closed")
        return monitor.footprint()[0]

    with Monitor(host, "--cgroup", f"{cgroup.path}/slurm/*/step", "-c", "N:0", "-g", "page-faults",
                 "-g", "task-clock", "-t", "2ms", "-o", name) as monitor:
        descriptors = monitor.footprint()[1]
        settled = churn(range(0, 400, 10))
        # Each cgroup that stayed behind would take a kilobyte or more.
        assert churn(range(400, 1200, 10)) - settled < 400
        watches = host.run(f"cat /proc/{monitor.process.pid}/fdinfo/*").stdout.count("inotify wd")
        assert watches == 3
    if name == "out.jsonl":
        end = Path(name).read_text().splitlines()[-1]
        assert '"others"' in end and end.count('"kind":"cgroup"') <= 2 * 257


def test_a_job_that_switches_all_the_time_takes_no_cpu_offline(host, cgroup, cpus):
    """Each switch between cgroups stops the CPU's own events for a moment."""
    Path("ping.py").write_text(f"""import os
(asked, ask), (answered, answer) = os.pipe(), os.pipe()
if not os.fork():
    os.close(ask)
    os.write(os.open("{cgroup.folder}/cgroup.procs", os.O_WRONLY), b"0")
    while os.read(asked, 1):
        os.write(answer, b"x")
    os._exit(0)
for _ in range(50000):
    os.write(ask, b"x")
    os.read(answered, 1)
os.close(ask)
os.wait()
""")
    for options in [], ["--system", "-t", "100ms"]:
        outcome = host.measure("-O", "--cgroup", cgroup.path, "-g", "page-faults", *options,
                               "taskset", "-c", cpus[0], sys.executable, "ping.py", status=0)
        assert "offline" not in outcome.stderr
        assert outcome.csv.value("page-faults", cgroup.path, time="") > 0


def test_a_name_that_no_path_can_hold_does_not_end_the_monitor(host, cgroup):
    cgroup.add("plain/step")
    folder = os.open(cgroup.folder, os.O_RDONLY)
    os.mkdir("x" * 4090, dir_fd=folder)
    try:
        outcome = host.measure("-O", "--cgroup", f"{cgroup.path}/*/*", "-g", "page-faults", "-S",
                               "10ms", status=0)
    finally:
        os.rmdir("x" * 4090, dir_fd=folder)
        os.close(folder)
    assert outcome.csv.value("page-faults", f"{cgroup.path}/plain/step") == 0


@pytest.mark.parametrize("name", ["out.prom", "out.lp", "out.csv"])
def test_a_monitor_that_cannot_go_on_says_why_and_fails(host, cgroup, uninstrumented, name):
    monitor = Monitor(host, "--cgroup", f"{cgroup.path}/*", "-g", "page-faults", "-t", "5ms", "-o",
                      name)
    try:
        monitor.wait_for(lambda: Path(name).exists() and Path(name).read_text(), name)
        resource.prlimit(monitor.process.pid, resource.RLIMIT_NOFILE, (3, 3))
        cgroup.add("job")
        assert monitor.process.wait(PATIENCE) == 125
    finally:
        monitor.process.kill()
    assert "During the run: cannot list" in " ".join(monitor.log.read_text().split())
