"""A signal reaches the program as often as it does bare, and Ctrl-C stops a shell's loop."""

import fcntl
import os
import signal
import termios
from pathlib import Path
from subprocess import PIPE

import pytest

WRAPPERS = {"pin": "pin --audit -o r.txt", "measure": "measure -g page-faults -o r.txt",
            "likwid-perfctr": "{compat}/likwid-perfctr -C {cpu} -g page-faults -o r.txt"}

# The last real-time signal ends it. Pending signals are taken in the order of their numbers, and a
# wrapper forwards them in that order too, so by then it has reported all that came before.
LISTENER = ["/usr/bin/python3", "-uc", """
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
if sys.argv[1:]:
    os.setpgrp()
print(os.getpid())
while (number := signal.sigwait(signal.valid_signals() - {signal.SIGCONT})) != signal.SIGRTMAX:
    print(int(number))
"""]


@pytest.fixture(params=WRAPPERS)
def wrapper(request, host, cpus):
    return WRAPPERS[request.param].format(compat=host.prefix / "libexec/corewise/compat/bin",
                                          cpu=cpus[0]).split()


def next_number(process):
    """Skips what likwid-perfctr prints before the program starts."""
    return next(int(line) for line in process.stdout if line.strip().isdigit())


def remaining_signals(process):
    process.send_signal(signal.SIGRTMAX)
    process.send_signal(signal.SIGCONT)
    return [int(line) for line in process.stdout if line.strip().isdigit()]


def hold(process):
    """While the wrapper is stopped, a copy from it cannot merge with the program's own."""
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)


def children(process):
    return map(int, Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split())


def each_process(process, number):
    for pid in [process.pid, *children(process)]:
        os.kill(pid, number)


def as_timeout_does(process, number):
    os.kill(process.pid, number)
    os.killpg(process.pid, number)


def group(process, number):
    os.killpg(process.pid, number)


@pytest.mark.parametrize("send, number", [
    (group, signal.SIGTERM), (group, signal.SIGINT), (group, signal.SIGUSR1),
    (group, signal.SIGRTMIN), (each_process, signal.SIGTERM), (as_timeout_does, signal.SIGTERM)])
def test_a_signal_to_many_comes_once(host, wrapper, send, number):
    with host.start([*wrapper, *LISTENER], stdout=PIPE) as process:
        next_number(process)
        hold(process)
        send(process, number)
        assert next_number(process) == number
        assert remaining_signals(process) == []


def test_real_time_signals_are_neither_lost_nor_doubled(host, wrapper):
    with host.start([*wrapper, *LISTENER], stdout=PIPE) as process:
        next_number(process)
        for _ in range(200):
            os.killpg(process.pid, signal.SIGRTMIN)
            process.send_signal(signal.SIGRTMIN)
        assert [next_number(process) for _ in range(400)] == [signal.SIGRTMIN] * 400
        assert remaining_signals(process) == []


def test_a_signal_by_name_comes_once(host, wrapper):
    with host.start([*wrapper, *LISTENER], stdout=PIPE) as process:
        next_number(process)
        tool = os.readlink(f"/proc/{process.pid}/exe")
        for pid in [process.pid, *children(process)]:
            if os.readlink(f"/proc/{pid}/exe") == tool:
                os.kill(pid, signal.SIGTERM)
        assert next_number(process) == signal.SIGTERM
        assert remaining_signals(process) == []


def test_a_program_that_left_the_group_still_gets_its_signal(host, wrapper):
    with host.start([*wrapper, *LISTENER, "leave"], stdout=PIPE) as process:
        next_number(process)
        os.killpg(process.pid, signal.SIGTERM)
        assert next_number(process) == signal.SIGTERM
        assert remaining_signals(process) == []


def test_signals_are_forwarded_after_the_witness_is_killed(host, wrapper):
    with host.start([*wrapper, *LISTENER], stdout=PIPE) as process:
        next_number(process)
        for pid in children(process):
            if Path(f"/proc/{pid}/comm").read_text() == "signal-witness\n":
                os.kill(pid, signal.SIGKILL)
        process.send_signal(signal.SIGTERM)
        assert next_number(process) == signal.SIGTERM
        assert remaining_signals(process) == []


def interrupt_loop(host, command, by_key=True):
    """Gives what a loop of two rounds prints after its first round has been interrupted."""
    keyboard, terminal = os.openpty()
    loop = 'for round in 1 2; do "$@"; echo went on; set true; done'
    with host.start(["bash", "-c", loop, "bash", *command], stdin=terminal, stdout=PIPE,
                    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as process:
        next(line for line in process.stdout if line.strip()[:1].isdigit())
        if by_key:
            os.write(keyboard, b"\x03")
        else:
            os.killpg(process.pid, signal.SIGINT)
        rest = process.stdout.read()
    os.close(keyboard)
    os.close(terminal)
    return rest


def sleeper(reaction="signal.SIG_DFL"):
    return ["/usr/bin/python3", "-uc", "import os, signal, time\n"
            f"signal.signal(signal.SIGINT, {reaction})\nprint(1)\nwhile True: time.sleep(0.1)"]


@pytest.mark.parametrize("by_key", [True, False])
def test_ctrl_c_stops_a_loop_after_the_results_are_written(host, wrapper, by_key):
    assert b"went on" not in interrupt_loop(host, [*wrapper, *sleeper()], by_key)
    assert Path("r.txt").read_text()


def test_ctrl_c_stops_a_loop_over_repeats(host):
    assert b"went on" not in interrupt_loop(host, ["measure", "-r", 3, "-o", "r.txt", *sleeper()])
    assert "signal 2" in Path("r.txt").read_text()


def test_ctrl_c_stops_a_loop_over_timed_counts(host, cpu_wide_events):
    command = ["measure", "-S", "100s", "-t", "50ms", "-g", "page-faults", "-o", "-"]
    assert b"went on" not in interrupt_loop(host, command)


def test_a_loop_goes_on_if_the_program_handles_ctrl_c(host, wrapper):
    assert b"went on" in interrupt_loop(host, [*wrapper, *sleeper("lambda *_: os._exit(130)")])


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_caller_that_was_not_interrupted_sees_an_exit(host, wrapper, send):
    with host.start([*wrapper, *sleeper()], stdout=PIPE) as process:
        next_number(process)
        send(process.pid, signal.SIGINT)
        process.stdout.read()
    assert process.returncode == 130
