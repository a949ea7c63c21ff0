"""The program does not notice pin, whether pin becomes it or, for an audit, stays beside it."""

import fcntl
import os
import signal
import termios
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from lab.waiting import wait_for

AUDIT = ["--audit", "-o", "audit.txt"]

# Reports each signal until SIGUSR1, which pin passes on after any SIGINT that it got before.
LISTENER = ["/usr/bin/python3", "-uc", """
import os, signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print(os.getpid())
while (number := signal.sigwait(wanted)) != signal.SIGUSR1:
    print(int(number))
"""]


@pytest.fixture(params=[[], AUDIT], ids=["in-place", "beside"])
def wrapper(request, on_pair):
    return ["pin", *on_pair, *request.param]


def states_in_session(session):
    states = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(fields[3]) == session and fields[0] != "Z":
            states[int(stat.parent.name)] = fields[0]
    return states


def test_arguments_and_streams(host, wrapper):
    script = 'printf "[%s]" "$@"; cat; echo err >&2; exit 43'
    outcome = host.run([*wrapper, "sh", "-c", script, "sh", "a b", "", "--help", "*"], input="in")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (43, "[a b][][--help][*]in", "err\n")


@pytest.mark.parametrize("look", [["ls", "/proc/self/fd"], ["cat", "/proc/self/limits"],
                                  ["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"]])
def test_descriptors_limits_and_signal_settings(host, wrapper, look):
    setup = ["sh", "-c", 'ulimit -Sn 70; exec "$@" 7</dev/null <&-', "sh",
             "env", "--ignore-signal=CHLD,INT", "--block-signal=USR2"]
    direct = host.run([*setup, *look], status=0)
    assert host.run([*setup, *wrapper, *look], status=0).stdout == direct.stdout


def test_statuses_as_env_has_them(host, wrapper, tmp_path):
    (tmp_path / "data").touch()
    assert "No such file" in host.run([*wrapper, "no-such-program"], status=127).stderr
    assert "put env before" in host.run([*wrapper, "A=/b", "true"], status=127).stderr
    assert "separate words" in host.run([*wrapper, "ls --color=no"], status=127).stderr
    assert "not executable" in host.run([*wrapper, "data"], status=127).stderr
    (tmp_path / "app").touch(0o755)
    assert "put ./ before" in host.run([*wrapper, "app"], status=127).stderr
    assert "needs its option" in host.run([*wrapper, "0-3", "true"], status=127).stderr
    assert "Permission denied" in host.run([*wrapper, "./data"], status=126).stderr
    host.run([*wrapper, "sh", "-c", "kill -SEGV $$"], status=128 + signal.SIGSEGV)


def test_signals_reach_the_program(host, wrapper):
    with host.start([*wrapper, *LISTENER], stdout=PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert int(process.stdout.readline()) == signal.SIGTERM
        process.send_signal(signal.SIGUSR1)
        assert process.wait() == 0


def test_a_terminals_signal_comes_once(host, on_pair):
    keyboard, terminal = os.openpty()
    with host.start(["pin", *on_pair, *AUDIT, *LISTENER], stdin=terminal, stdout=PIPE,
                    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as process:
        process.stdout.readline()
        # While pin is stopped, a second signal could not merge with the first.
        process.send_signal(signal.SIGSTOP)
        os.write(keyboard, b"\x03")
        assert int(process.stdout.readline()) == signal.SIGINT
        process.send_signal(signal.SIGUSR1)
        process.send_signal(signal.SIGCONT)
        assert process.stdout.read() == b""
    os.close(keyboard)
    os.close(terminal)


def test_a_stopped_program_stays_stopped_under_the_audit(host, on_pair):
    command = ["pin", *on_pair, *AUDIT, "sh", "-c", "echo $$; kill -STOP $$; test -e continued"]
    with host.start(command, stdout=PIPE) as process:
        program = int(process.stdout.readline())
        wait_for(lambda: states_in_session(process.pid)[program] in "tT", "the stop")
        Path("continued").touch()
        wait_for(lambda: process.send_signal(signal.SIGCONT) or process.poll() is not None,
                 "the end")
        assert process.returncode == 0


def test_suspending_the_wrapper_suspends_the_program(host, on_pair):
    # In our own session: the kernel ignores SIGTSTP for a group that no shell could continue.
    with Popen(["pin", *on_pair, *AUDIT, *LISTENER], env=host.environment(), stdout=PIPE,
               preexec_fn=os.setpgrp) as process:
        program = int(process.stdout.readline())
        process.send_signal(signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        wait_for(lambda: states_in_session(os.getsid(0))[program] in "tT", "the stop")
        process.send_signal(signal.SIGUSR1)
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0


def test_a_killed_wrapper_leaves_nothing(host, on_pair, tmp_path):
    with host.start(["pin", *on_pair, *AUDIT, *LISTENER], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.readline()
        process.kill()
        # The follower holds stderr, so its end shows as the end of that pipe.
        assert process.stderr.read() == b""
    wait_for(lambda: not states_in_session(process.pid), "the session to empty")
    assert not list(tmp_path.iterdir())
