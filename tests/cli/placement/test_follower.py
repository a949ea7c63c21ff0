"""A program that is followed with ptrace behaves as it does bare, in a container too."""

import platform
import signal

import pytest

NAMESPACE = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"]
SUBREAPER = ["/usr/bin/python3", "-c", "import ctypes, os, sys\n"
             "ctypes.CDLL(None).prctl(36, 1, 0, 0, 0); os.execvp(sys.argv[1], sys.argv[1:])"]


@pytest.fixture(params=["audited", "static"])
def followed(request, on_pair, program):
    if platform.machine() != "x86_64":
        pytest.skip("optional: interrupted calls are started again only on x86-64")
    if request.param == "static":
        return ["pin", *on_pair, program("placement/waits-static")]
    return ["pin", *on_pair, "--audit", program("placement/waits")]


@pytest.fixture
def namespace(host):
    if host.run([*NAMESPACE, "--mount-proc", "true"]).status:
        pytest.skip("needs user and PID namespaces")
    return NAMESPACE


@pytest.mark.parametrize("call", ["epoll_wait", "sigtimedwait", "recv", "write"])
@pytest.mark.parametrize("number", [signal.SIGCHLD, signal.SIGCONT, signal.SIGUSR1])
def test_an_ignored_signal_interrupts_nothing(host, followed, call, number):
    assert host.run([*followed, call, int(number)], status=0).stdout == "whole\n"


@pytest.mark.parametrize("words, result", [
    (["epoll_wait", int(signal.SIGCHLD), "handled"], "Interrupted system call"),
    (["epoll_wait", int(signal.SIGCONT), "handled"], "Interrupted system call"),
    (["write", int(signal.SIGCONT), "handled"], "short")])
def test_a_handled_signal_interrupts_as_it_does_bare(host, followed, words, result):
    for command in followed[-1:], followed:
        assert host.run([*command, *words], status=0).stdout == result + "\n"


@pytest.mark.parametrize("call", ["epoll_wait", "sigtimedwait"])
def test_a_timeout_ends_under_ceaseless_signals_and_not_early(host, followed, call):
    assert host.run([*followed, "timeout", call], status=0).stdout == "timed out\n"


def test_a_write_that_outlives_the_program_sends_nothing_twice(host, followed):
    assert host.run([*followed, "outlived"], status=0).stdout == "whole\n"


@pytest.mark.parametrize("adopter", ["own /proc", "outer /proc", "subreaper"])
def test_a_program_that_adopts_orphans_does_not_wait_for_us(host, namespace, on_pair, program,
                                                            adopter):
    start = {"own /proc": [*namespace, "--mount-proc"], "outer /proc": namespace,
             "subreaper": SUBREAPER}[adopter]
    outcome = host.run([*start, "pin", *on_pair, program("placement/waits-static"), "children"],
                       status=0)
    assert outcome.stdout == "a thread has 1 CPU\n1 child\n"


def test_the_first_process_of_a_namespace_can_crash(host, namespace, on_pair, program):
    crash = [program("placement/waits-static"), "crash"]
    host.run([*namespace, "--mount-proc", "pin", *on_pair, *crash], status=128 + signal.SIGSEGV)
    host.run(["pin", "--audit", *namespace, *crash], status=128 + signal.SIGSEGV)


@pytest.mark.parametrize("tool", ["pin", "measure"])
def test_an_audit_needs_the_proc_of_its_namespace(host, namespace, tmp_path, tool):
    refused = host.run([*namespace, tool, "--audit", "touch", "started"], status=125)
    assert "--mount-proc" in refused.stderr and not (tmp_path / "started").exists()
    assert "touch" in host.run([*namespace, "--mount-proc", tool, "--audit", "touch", "started"],
                               status=0).stderr


def test_a_program_whose_namespace_starts_with_it_ends(host, uninstrumented, namespace):
    """Without --fork our children are in the new namespace, and the first waits for the rest."""
    host.run(["unshare", "--map-root-user", "--pid", "measure", "sh", "-c", "exit 43"], status=43)
    audited = ["unshare", "--map-root-user", "--pid", "pin", "--audit", "true"]
    assert "--fork" in host.run(audited, status=125).stderr
