"""The program does not notice measure, and bad input is refused before it starts."""

import os
import signal
from subprocess import PIPE

import pytest

from lab.report import Report


def test_arguments_streams_and_status_pass_through(measure):
    script = 'printf "[%s]" "$@"; cat; echo own >&2; exit 43'
    outcome = measure("-o", "r.csv", "-q", "sh", "-c", script, "sh", "a b", "", "--help", "*",
                      input="in\0put", status=43)
    assert (outcome.stdout, outcome.stderr) == ("[a b][][--help][*]in\0put", "own\n")


def test_descriptors_and_signals_are_the_programs_own(host):
    for look in ["ls /proc/self/fd", "grep -E '^Sig(Blk|Ign)' /proc/self/status"]:
        bare = host.run(f"exec 7</dev/null; {look}", status=0)
        assert host.run(f"exec 7</dev/null; measure -t 1s {look}", status=0).stdout == bare.stdout


def test_many_events_under_a_low_limit_leave_the_program_its_limit(host, perf_events):
    events = ",".join(f"software/config=2,name=faults{n}/" for n in range(100))
    outcome = host.run(f"ulimit -Sn 64; measure -O -g {events} sh -c 'ulimit -Sn'", status=0)
    assert outcome.stdout == "64\n"
    assert {outcome.csv.status(f"faults{n}") for n in range(100)} == {"measured"}


def test_a_hard_limit_that_is_too_low_is_named(host, perf_events):
    events = ",".join(f"software/config=2,name=faults{n}/" for n in range(40))
    outcome = host.run(f"ulimit -n 32; measure -O -g {events} true", status=0)
    missed = outcome.csv.select(kind="event", status="not-counted")
    assert missed and all(not row["value"] and "open files" in row["note"] for row in missed)


@pytest.mark.parametrize("command, status", [("./absent", 127), ("/dev/null", 126)])
@pytest.mark.parametrize("mode", [[], ["-t", "1s"]])
def test_a_program_that_cannot_start_gets_no_report(measure, tmp_path, command, status, mode):
    assert command in measure(*mode, "-o", "r.json", command, status=status).stderr
    assert not list(tmp_path.iterdir())


def test_a_crash_is_reported_with_its_counts(measure):
    outcome = measure("-O", "-g", "page-faults", "sh", "-c", "kill -SEGV $$", status=139)
    assert outcome.csv.value("page-faults") > 0


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_program_and_results_are_written(host, tmp_path, send):
    command = ["measure", "-g", "page-faults", "-o", "r.csv", "sh", "-c", "echo; exec sleep 300"]
    with host.start(command, stdout=PIPE) as process:
        process.stdout.readline()
        send(process.pid, signal.SIGTERM)
    assert process.returncode == 143
    assert Report((tmp_path / "r.csv").read_text()).value("page-faults") > 0


@pytest.mark.parametrize("options, complaint", [
    ("-o absent/r.csv", "cannot write absent/r.csv"),
    ("-g MEMM", "MEM"),
    ("-g OS -g MEMM --separate", "MEM"),
    ("-c 99999", "99999"),
    ("-C 0 -c 0", "-C (--pin) and -c (--cpus) cannot be used together"),
    ("-S 1s", "runs no program"),
    ("--pid 1", "runs no program"),
    ("-t 5", "unit"),
    ("-t 10us", "1ms or more"),
    ("--paused", "needs --control"),
    ("--control absent", "mkfifo"),
    ("--input core:2", "--explain"),
    ("--strict -g software/config=999/", "cannot be counted"),
])
def test_bad_input_is_refused_before_the_start(measure, tmp_path, options, complaint):
    assert complaint in measure(*options.split(), "touch", "started", status=125).stderr
    assert not list(tmp_path.iterdir())


def test_without_anything_to_measure_the_ways_are_named(measure):
    assert "-S, --pid, --system or --cgroup" in measure("-g", "OS", status=125).stderr


@pytest.mark.parametrize("mode", [[], ["-t", "1s"]])
def test_on_a_full_disk_the_results_go_to_stderr(measure, mode):
    outcome = measure("-O", "-o", "/dev/full", *mode, "-g", "page-faults", "true", status=125)
    assert "No space left" in outcome.stderr
    assert outcome.csv.value("page-faults") > 0


def test_a_closed_pipe_ends_the_timeline_and_spares_the_program(host, tmp_path):
    command = ["measure", "-t", "5ms", "-O", "-o", "-", "-g", "task-clock",
               "sh", "-c", "read line; sleep 0.1; touch finished"]
    with host.start(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        process.stdin.close()
        assert Report(process.stderr.read().decode()).value("task-clock", time="") > 0
    assert (tmp_path / "finished").exists()
