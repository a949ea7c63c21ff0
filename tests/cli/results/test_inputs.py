"""Every run of -r, --separate and --scaling gets the same input."""

import hashlib
import os
import pty
import socket
from pathlib import Path
from subprocess import PIPE

import pytest

REPEAT = "measure -r 3 -o r.json"


@pytest.fixture(params=["-r 2", "--separate -g page-faults -g task-clock", "--scaling -C N:0-1",
                        "-r 2 -m --audit -C N:0-1"])
def twice(request, cpus):
    return f"measure {request.param} -o r.json"


@pytest.mark.parametrize("size", [10, 1_000_000])
@pytest.mark.parametrize("way", ["{} md5sum <data", "cat data | {} md5sum"])
def test_each_run_gets_all_the_input(host, twice, way, size):
    data = os.urandom(size)
    Path("data").write_bytes(data)
    expected = f"{hashlib.md5(data).hexdigest()}  -\n"
    assert host.run(way.format(twice), status=0).stdout == 2 * expected
    assert sorted(os.listdir()) == ["data", "r.json"]


@pytest.mark.parametrize("way", ["{{ {}; }} <data", "cat data | {{ {}; }}"])
@pytest.mark.parametrize("program, seen", [
    ("true", "rest\nb\nc\n"), ("sh -c 'read x; echo $x'", "b\nb\nb\nrest\nc\n")])
def test_the_caller_loses_only_what_one_run_reads(host, way, program, seen):
    Path("data").write_text("a\nb\nc\n")
    script = way.format(f"read first; {REPEAT} {program}; echo rest; cat")
    assert host.run(script, status=0).stdout == seen


@pytest.mark.parametrize("program", ["cat <(echo a)", "sh -c 'cat <&5' 5<data"])
def test_other_descriptors_are_input_too(host, program):
    Path("data").write_text("a\n")
    assert host.run(["bash", "-c", f"{REPEAT} {program}"], status=0).stdout == "a\na\na\n"


def test_a_later_run_may_read_further_into_an_endless_pipe(host):
    read = "sh -c 'echo >>runs; head -n $(($(wc -l <runs) * 30000)) | tail -n 1'"
    outcome = host.run(f"seq inf | {REPEAT} {read}", status=0)
    assert outcome.stdout.split() == ["30000", "60000", "90000"]


def test_a_silent_pipe_and_a_terminal_hold_nothing_up(host):
    for ends, check in (os.pipe(), "-p /dev/stdin"), (pty.openpty()[::-1], "-t 0"):
        with host.start([*REPEAT.split(), "test", *check.split()], stdin=ends[0]) as process:
            assert process.wait(timeout=200) == 0
        for end in ends:
            os.close(end)


def test_a_socket_is_as_a_pipe(host):
    ours, theirs = socket.socketpair()
    with ours:
        ours.sendall(b"a\n")
    with theirs, host.start([*REPEAT.split(), "cat"], stdin=theirs, stdout=PIPE) as process:
        assert process.communicate(timeout=200)[0] == b"a\na\na\n"


def test_input_that_cannot_be_kept_ends_the_series(host):
    outcome = host.run(f"echo a | TMPDIR=absent {REPEAT} cat", status=125)
    assert outcome.stdout == "a\n" and "set TMPDIR" in " ".join(outcome.stderr.split())


def test_a_slow_source_is_warned_of(host):
    """Only the first run waits for it, which would pass for a speed-up."""
    source = "until [ -e started ]; do sleep .01; done; sleep 1; echo a"
    outcome = host.run(f"({source}) | {REPEAT} sh -c 'touch started; cat'", status=0)
    assert "Give the input as a file" in " ".join(outcome.stderr.split())
