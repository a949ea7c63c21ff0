"""The fixtures of every pytest suite; docs/testing.md shows them in use."""

import ctypes
import os
import platform
import shutil
import signal
import struct
import tempfile
from collections import Counter
from pathlib import Path

import pytest

import lab
from lab import stage
from lab.monitor import Cgroup
from lab.system import Host


def pytest_configure():
    """A start in the background ignores these. Programs would inherit that, but no handler."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip; pytest's own summary has one for each test."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count:4} {reason}")


def pytest_collection_modifyitems(config, items):
    if "-fsanitize" in (lab.BUILD / "compile_commands.json").read_text():
        config.hook.pytest_deselected(
            items=[item for item in items if "uninstrumented" in item.fixturenames])
        items[:] = [item for item in items if "uninstrumented" not in item.fixturenames]


@pytest.fixture(scope="session")
def workspace():
    """The session's files. Unlike pytest's own folder, other users and the guests can reach it."""
    os.umask(0o022)
    path = Path(tempfile.mkdtemp(prefix="corewise-", dir=os.environ.get("COREWISE_KEEP_GUESTS")))
    path.chmod(0o755)
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture(autouse=True)
def tmp_path(workspace, monkeypatch):
    """An empty folder that any user may write to. It is the test's working and home directory."""
    path = Path(tempfile.mkdtemp(prefix="test-", dir=workspace))
    path.chmod(0o777)
    monkeypatch.chdir(path)
    return path


@pytest.fixture(scope="session")
def prefix(workspace):
    return stage.install(lab.BUILD, workspace / "prefix")


@pytest.fixture(scope="session")
def host(prefix):
    return Host(prefix)


@pytest.fixture
def no_pmu(host):
    """This host with a known CPU and no PMU, whatever counters it really has."""
    return host.standin("icelake", without=["*"])


@pytest.fixture(scope="session")
def topo(host):
    return host.topo


@pytest.fixture(scope="session")
def pin(host):
    return host.pin


@pytest.fixture(scope="session")
def measure(host):
    return host.measure


@pytest.fixture(scope="session")
def program(host):
    return host.program


@pytest.fixture(scope="session")
def machines():
    return lab.MACHINES


@pytest.fixture(scope="session")
def cpus():
    """The CPUs that this host lets us use: at least two."""
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < 2:
        pytest.skip("needs two CPUs")
    return allowed


def skip_unless_perf_event_opens(pid, cpu, what):
    software, page_faults, size, exclude_kernel_and_hypervisor = 1, 2, 64, 0x60
    attr = struct.pack("IIQ24xQ16x", software, size, page_faults, exclude_kernel_and_hypervisor)
    number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor = libc.syscall(number, attr, pid, cpu, -1, ctypes.c_ulong(0))
    if descriptor < 0:
        pytest.skip(f"this user may not count {what}: {os.strerror(ctypes.get_errno())}")
    os.close(descriptor)


@pytest.fixture(scope="session")
def perf_events():
    """Skips the test where the kernel refuses to count even our own processes."""
    skip_unless_perf_event_opens(0, -1, "its own processes")


@pytest.fixture(scope="session")
def profiler(perf_events):
    """Skips the test in a build that cannot take a profile."""
    if "profile/absent.c" in (lab.BUILD / "compile_commands.json").read_text():
        pytest.skip("needs a build with libdw")


@pytest.fixture(scope="session")
def cpu_wide_events():
    skip_unless_perf_event_opens(-1, min(os.sched_getaffinity(0)), "whole CPUs")


@pytest.fixture
def cgroup(cpu_wide_events):
    """An empty cgroup of this test's own, which goes afterwards with all below it."""
    try:
        own = Cgroup.new()
    except OSError as error:
        pytest.skip(f"cannot make a cgroup for perf_event: {error}")
    yield own
    own.remove()


@pytest.fixture(scope="session")
def uninstrumented():
    """Marks a test that a sanitizer build leaves out: its runtime adds faults and threads."""
