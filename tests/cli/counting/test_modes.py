"""Each way of counting, with page faults as the known quantity."""

import errno
import json
import os
import signal
from itertools import islice
from subprocess import PIPE

import pytest

from lab.report import Report
from lab.waiting import AWAIT_TICKS

pytestmark = pytest.mark.usefixtures("perf_events")
FAULTS = ["-O", "-g", "page-faults"]


def near(pages):
    """That many faults, and those of starting a program."""
    return pytest.approx(pages + 200, abs=200)


@pytest.fixture
def phases(program):
    return program("counting/phases")


@pytest.fixture
def pipes():
    os.mkfifo("control")
    os.mkfifo("answer")
    return ["--control", "control,answer"]


def test_the_whole_process_tree_counts(measure, program):
    touch = program("touch")
    report = measure(*FAULTS, "sh", "-c", f"{touch} 1000 3 & {touch} 2000; wait", status=0).csv
    assert report.value("page-faults") == near(5000)
    assert report.scopes("page-faults") == ["total"]


def test_a_thousand_threads_lose_no_count(measure, program):
    idle, busy = (measure(*FAULTS, "-c", "N", program("counting/threads"), 999, pages,
                          status=0).csv.value("page-faults") for pages in (0, 20))
    assert busy - idle == pytest.approx(1000 * 20, rel=0.01)


def test_many_runs_leak_no_descriptor(host, pipes):
    outcome = host.run(f"ulimit -n 32; measure -r 50 -c N --strict -g faults {' '.join(pipes)} "
                       "echo", status=0)
    assert outcome.stdout == "\n" * 50


def test_each_cpu_has_its_own_count_and_none_is_scaled(host, phases, cpus):
    a, b = cpus[:2]
    report = host.run(["taskset", "-c", f"{a},{b}", "measure", *FAULTS, "-c", f"{a},{b},{a}",
                       phases, f"cpu={a}", "touch=1000", f"cpu={b}", "touch=3000"], status=0).csv
    first, second = (report.value("page-faults", f"cpu{cpu}") for cpu in (a, b))
    assert (first, second) == (near(1000), near(3000))
    assert report.value("page-faults") == first + second
    assert report.status("page-faults") == "measured"


def test_totals_and_rows_can_be_asked_for(measure, program, cpus):
    totals = measure(*FAULTS, "-C", cpus[0], "--totals", program("touch"), 1000, status=0).csv
    assert totals.scopes("page-faults") == ["total"]
    assert totals.value("page-faults") == near(1000)
    rows = measure(*FAULTS, "--per-cpu", "true", status=0).csv
    assert {f"cpu{cpu}" for cpu in cpus} <= set(rows.scopes("page-faults"))


def test_work_outside_the_chosen_cpus_is_said(measure, phases, cpus):
    options = ["-g", "page-faults", "-C", cpus[0], phases]
    assert "outside" in measure(*options, f"cpu={cpus[1]}", "spin=30", status=0).stderr
    assert "outside" not in measure(*options, "spin=30", status=0).stderr


@pytest.mark.parametrize("root", [True, False])
def test_context_switches_are_never_a_false_zero(measure, phases, root):
    report = measure("-O", "-g", "context-switches", phases, "nap=20", status=0, root=root).csv
    assert report.value("context-switches") >= 20


def test_an_event_that_is_refused_leaves_the_others(measure):
    outcome = measure("-O", "-g", "page-faults,software/config=999,name=odd/,task-clock", "sh",
                      "-c", "echo started >&2", status=0)
    assert [outcome.csv.status(name) for name in ["page-faults", "odd", "task-clock"]] == [
        "measured", "unsupported", "measured"]
    assert outcome.stderr.index("odd") < outcome.stderr.index("started")


def test_under_a_containers_filter_wait4_stands_in(host, program):
    filtered = [program("counting/filtered"), errno.EPERM, "measure"]
    report = host.run([*filtered, "-O", "-g", "BRANCH", program("touch"), 2000], status=0).csv
    assert report.value("page-faults") == near(2000)
    assert "wait4" in report.row("page-faults")["note"]
    assert report.value("task-clock") > 0 and report.status("context-switches") == "measured"
    assert "seccomp" in host.run([*filtered, "-g", "task-clock", "true"], status=0).stderr
    assert "--cap-add PERFMON" in host.run([*filtered, "--doctor"], status=0).stdout


def test_what_wait4_gives_is_not_announced_as_missing(host, program):
    done = host.run([program("counting/filtered"), errno.EPERM, "measure", "--strict", "-C", "N:0",
                     "-g", "task-clock,page-faults,context-switches", "true"], status=0)
    assert "cannot count" not in done.stderr and "wait4" in done.stderr


def test_groups_take_turns_and_show_their_coverage(measure, program):
    report = measure("-O", "-T", "5ms", "-g", "task-clock", "-g", "cpu-clock", "sh", "-c",
                     f"{program('spin')} 300 {AWAIT_TICKS}", status=0).csv
    rows = [report.row(name) for name in ("task-clock", "cpu-clock")]
    assert [row["status"] for row in rows] == ["scaled", "scaled"]
    assert sum(float(row["coverage"]) for row in rows) <= 1.001
    assert report.value("task-clock") == pytest.approx(report.value("cpu-clock"), rel=0.05)


def test_a_group_whose_turn_never_came_is_not_counted(measure, cpus):
    report = measure(*FAULTS, "-g", "minor-faults", "-T", "1h", "-c", "N", "true", status=0).csv
    assert report.status("page-faults") == "measured"
    assert {row["status"] for row in report.select(name="minor-faults")} == {"not-counted"}
    assert "turn" in report.row("minor-faults", group="Custom-2")["note"]


def test_separate_runs_count_each_group_exactly(measure, program):
    outcome = measure(*FAULTS, "-g", "minor-faults", "--separate", "sh", "-c",
                      f"echo run; exec {program('touch')} 2000", status=0)
    assert outcome.stdout == "run\nrun\n"
    for name in ["page-faults", "minor-faults"]:
        assert (outcome.csv.value(name), outcome.csv.status(name)) == (near(2000), "measured")


def test_separate_runs_stop_at_a_failure(measure):
    outcome = measure("-g", "OS", "-g", "cs", "--separate", "sh", "-c", "echo; exit 3", status=3)
    assert outcome.stdout == "\n" and "Only 1 of 2 groups" in outcome.stderr


def test_intervals_add_up_to_the_total_though_the_sampler_is_late(measure, phases):
    script = f"{phases} touch=3000 nap=30; kill -STOP $PPID; sleep 0.1; kill -CONT $PPID; " \
             f"exec {phases} nap=30 touch=500"
    report = measure(*FAULTS, "-t", "10ms", "-c", "N", "sh", "-c", script, status=0).csv
    intervals = [row for row in report.select(name="page-faults", scope="total") if row["time"]]
    assert sum(int(row["value"]) for row in intervals) == report.value("page-faults", time="")
    assert {row["status"] for row in intervals} == {"measured"}
    ends = [0] + [float(row["time"]) for row in intervals]
    lengths = [end - start for start, end in zip(ends, ends[1:])]
    assert min(lengths) > 0 and max(lengths) >= 0.09


def test_a_timeline_is_streamed_while_the_program_runs(host):
    command = ["measure", "-t", "5ms", "--json", "-o", "-", "-g", "cs", "-g", "task-clock", "cat"]
    with host.start(command, stdin=PIPE, stdout=PIPE) as process:
        early = [json.loads(process.stdout.readline()) for _ in range(4)]
        process.stdin.close()
        rest = [json.loads(line) for line in process.stdout]
    assert all(early) and rest and process.returncode == 0


@pytest.mark.parametrize("groups", [["OS"], ["OS", "faults"]])
def test_a_text_timeline_heads_each_group_once(host, groups):
    command = ["measure", "-t", "2ms", "-o", "-", *(f"-g{name}" for name in groups), "cat"]
    with host.start(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        lines = [process.stdout.readline().rstrip() for _ in range(40)]
        process.communicate()
    assert sum("Timeline of group" in line for line in lines) == len(groups)
    assert any(line.split()[1:2] == ["Custom"] for line in lines) == (len(groups) > 1)


def test_a_duration_of_whole_intervals_ends_without_a_sliver(measure, cpu_wide_events):
    report = measure(*FAULTS, "-S", "20ms", "-t", "20ms", status=0).csv
    assert len({row["time"] for row in report.select(name="page-faults") if row["time"]}) == 1


def test_counting_is_switched_from_outside(measure, phases, pipes):
    report = measure(*FAULTS, "--paused", *pipes, phases, "touch=5000", "on", "touch=1000", "off",
                     "touch=5000", "enable", "on", "touch=1000", status=0).csv
    assert report.value("page-faults") == pytest.approx(2010, abs=10)
    assert report.status("page-faults") == "measured"


def test_an_unknown_command_is_answered_and_reported(measure, phases, pipes):
    assert "'go' was ignored" in measure("-g", "OS", *pipes, phases, "go", status=0).stderr


def test_counting_that_never_starts_gives_no_zero(measure):
    row = measure(*FAULTS, "--delay", "1h", "true", status=0).csv.row("page-faults")
    assert (row["status"], row["value"]) == ("not-counted", "")


def test_a_delay_ends(host):
    command = ["measure", *FAULTS, "--delay", "1ms", "-t", "5ms", "-o", "-", "cat"]
    with host.start(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        intervals = islice((line for line in process.stdout if "page-faults" in line), 1000)
        assert any("measured" in line for line in intervals)
        process.communicate()


def wait_until_counting():
    with open("control", "w") as control, open("answer") as answer:
        print("on", file=control, flush=True)
        assert answer.readline() == "ack\n"


@pytest.mark.parametrize("where", [[], ["-c", "N"]])
def test_attaching_counts_old_and_new_threads_once(host, program, pipes, where):
    with host.start([program("counting/threads"), 3, 2000], stdin=PIPE, stdout=PIPE) as target:
        target.stdout.readline()
        threads = {f"thread{tid}" for tid in os.listdir(f"/proc/{target.pid}/task")}
        with host.start(["measure", *FAULTS, *pipes, *where, "--pid", target.pid], stderr=PIPE,
                        text=True) as attached:
            wait_until_counting()
            target.stdin.close()
            report = Report(attached.stderr.read())
    assert report.value("page-faults") == near(4 * 2000)
    assert where or threads <= set(report.scopes("page-faults"))
    assert attached.returncode == 0


def test_the_columns_of_attached_threads_say_what_they_include(host, measure, program):
    with host.start([program("counting/threads"), 3, 1], stdin=PIPE, stdout=PIPE) as target:
        target.stdout.readline()
        text = measure("-g", "page-faults", "--pid", target.pid, "-S", "1ms", status=0).stderr
        target.stdin.close()
    assert "that it started meanwhile" in " ".join(text.split())


def test_an_attached_process_on_other_cpus_is_not_told_to_use_pinning(host, pipes, cpus):
    script = "echo; read _; i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo; read _"
    with host.start(["taskset", "-c", cpus[1], "sh", "-c", script], stdin=PIPE, stdout=PIPE,
                    text=True) as target:
        target.stdout.readline()
        with host.start(["measure", *FAULTS, *pipes, "-c", cpus[0], "--pid", target.pid],
                        stderr=PIPE, text=True) as attached:
            wait_until_counting()
            print(file=target.stdin, flush=True)
            target.stdout.readline()
            attached.send_signal(signal.SIGINT)
            assert "pin --pid" in attached.stderr.read()
        target.stdin.close()


def test_ctrl_c_ends_an_attachment_and_not_the_process(host, pipes):
    command = ["measure", *FAULTS, *pipes, "--pid", os.getpid()]
    with host.start(command, stderr=PIPE, text=True) as attached:
        wait_until_counting()
        attached.send_signal(signal.SIGINT)
        assert Report(attached.stderr.read()).status("page-faults") == "measured"
    assert attached.returncode == 0


def test_a_process_that_does_not_exist_is_refused(measure):
    assert "no process 2000000000" in measure("--pid", 2000000000, status=125).stderr


def test_a_fixed_time_counts_whole_cpus(measure, cpus, cpu_wide_events):
    outcome = measure("-O", "-S", "50ms", "-C", cpus[1], "-g", "cpu-clock", status=0)
    assert outcome.csv.value("cpu-clock", f"cpu{cpus[1]}") >= 49e6


def test_kernel_mode_adds_the_faults_of_system_calls(measure, cpu_wide_events):
    copy = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=1", "status=none"]
    user, both = (measure(*FAULTS, *mode, *copy, status=0).csv.value("page-faults")
                  for mode in ([], ["--kernel"]))
    assert both - user >= (1 << 20) // os.sysconf("SC_PAGESIZE") * 0.9


def test_idle_cpus_are_not_shown_as_used(measure, cpu_wide_events):
    report = measure("-O", "-S", "10ms", "-g", "OS", status=0).csv
    assert report.value("CPUs used") is None and report.value("CPU time [s]") is None
    assert report.value("task-clock") > 0 and "idle" in report.row("task-clock")["note"]


def test_the_audit_stands_apart_from_the_tables(measure):
    assert "\n\n== Placement audit" in measure("-C", "N:0", "--audit", "true", status=0).stderr


def test_csv_says_that_work_on_other_cpus_is_missing(measure, phases, cpus):
    def note(*steps):
        return measure(*FAULTS, "-C", cpus[0], phases, "spin=20", *steps,
                       status=0).csv.row("page-faults")["note"]
    assert not note() and "CPUs that were not counted" in note(f"cpu={cpus[1]}", "spin=20")
