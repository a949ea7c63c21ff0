"""Slurm's own cgroups, which need a machine that has version 2 alone."""

import shutil
from pathlib import Path

import pytest

from lab.monitor import Samples
from lab.system import NOBODY

SLURM_CONF = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation=/var/log/slurm/state
SlurmdSpoolDir=/var/log/slurm/spool
MailProg=/bin/true
MpiDefault=none
MessageTimeout=100
ProctrackType=proctrack/cgroup
SlurmdParameters=config_overrides
PrologFlags=Alloc
Prolog={hook}
Epilog={hook}
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=n1 Default=YES
"""
# The guest has no network but its loopback, and forgets all but the working directory.
SCRIPT = """
set -e
ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost
mount -t tmpfs none /var/log
mkdir -p /var/log/slurm/state /var/log/slurm/spool /sys/fs/cgroup/system.slice
slurmctld -D 2>slurmctld.log & daemons=$!
slurmd -D -N n1 2>slurmd.log & daemons="$daemons $!"
measure -g page-faults -t 1s --cgroup 'system.slice/*slurmstepd.scope/job_*' -o node.prom &
monitor=$!
trap 'kill $daemons; wait' EXIT
until [ "$(sinfo -ho %T)" = idle ]; do kill -0 $daemons; sleep 1; done
srun --uid={user} --chdir=/ {touch} 20000
while [ -n "$(squeue -h)" ]; do sleep 1; done
kill $monitor; wait $monitor
stat -c %u /var/log/corewise/1/n1.json >owner
measure --report /var/log/corewise/1 -O
"""


def test_a_job_is_found_by_the_monitor_and_leaves_its_report(guest):
    if not shutil.which("slurmd", path=guest.environment()["PATH"]):
        pytest.skip("needs slurmd")
    Path("slurm.conf").write_text(
        SLURM_CONF.format(hook=guest.prefix / "share/corewise/site/slurm-hook"))
    Path("cgroup.conf").write_text("CgroupPlugin=cgroup/v2\nIgnoreSystemd=yes\n")
    script = SCRIPT.format(user=NOBODY, touch=guest.program("touch"))
    report = guest.run(["unshare", "--net", "--uts", "--mount", "sh", "-c", script],
                       env={"SLURM_CONF": Path("slurm.conf").resolve()}, status=0).csv
    assert report.value("Page faults", "job1") >= 20000
    assert Path("owner").read_text() == f"{NOBODY}\n"
    samples = Samples(Path("node.prom").read_text())
    assert samples.value("event_total", name="page-faults", jobid="1") >= 20000
