"""The systemd unit: what systemd says of it, and its command with no more than its privilege."""

import os
import re
import shlex
from pathlib import Path

import pytest

from lab.monitor import Monitor
from lab.system import NOBODY, need


@pytest.fixture
def unit(prefix):
    return (prefix / "share/corewise/site/corewise-monitor.service").read_text()


def test_systemd_finds_no_fault(host, prefix, unit):
    need("systemd-analyze")
    # systemd looks for a program in the system's folders only.
    Path("corewise-monitor.service").write_text(
        unit.replace("=measure ", f"={prefix}/bin/measure "))
    outcome = host.run(["systemd-analyze", "verify", "./corewise-monitor.service"], status=0)
    assert "corewise" not in outcome.stdout + outcome.stderr


def test_cap_perfmon_is_all_that_it_needs(host, unit, cgroup, program):
    need("setpriv")
    if os.geteuid() != 0 or int(host.read("/proc/sys/kernel/perf_event_paranoid")) > 2:
        pytest.skip("optional: needs root, and a kernel setting that heeds CAP_PERFMON")
    [capability] = re.findall(r"^AmbientCapabilities=CAP_(\w+)$", unit, re.M)
    [options] = re.findall(r'MONITOR_OPTIONS=(.*)"', unit)
    only = f"-all,+{capability.lower()}"
    wrapper = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
               "--no-new-privs", f"--inh-caps={only}", f"--ambient-caps={only}",
               f"--bounding-set={only}"]
    options = options.replace("10s", "20ms").replace("system.slice", cgroup.path)
    with Monitor(host, *shlex.split(options), "-o", "node.prom", wrapper=wrapper) as monitor:
        job = cgroup.add("slurmstepd.scope/job_7")
        monitor.catch_up()
        host.run(job.around(program("touch"), 5000), status=0)
        samples = monitor.samples("node.prom")
    assert samples.value("event_total", name="page-faults", jobid="7") >= 5000
    assert not samples.select("gap", status="denied")
    assert Path("node.prom").stat().st_mode & 0o044 == 0o044
