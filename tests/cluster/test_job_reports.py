"""The prolog and epilog for sites, on two nodes.

Slurm's own plugin refuses a host that has both versions of cgroups, so scripts put the jobs into
cgroups here. tests/guest/nodes has the plugin.
"""

import json
import os

import pytest

from lab.monitor import Cgroup
from lab.system import NOBODY
from lab.waiting import wait_for


@pytest.fixture(scope="module")
def home(workspace):
    return workspace / "slurm-with-hook"


@pytest.fixture(scope="module")
def root(cpu_wide_events, site):
    own = Cgroup.new()
    yield own
    own.remove()


@pytest.fixture(scope="module")
def cluster(start_slurm, prefix, home, root):
    home.mkdir()
    (home / "settings").write_text(
        f"JOB_REPORTS={home}/reports JOB_STATE={home}/jobs-$SLURMD_NODENAME\n"
        f"JOB_PARENT={root.path}/$SLURMD_NODENAME/slurm JOB_OPTIONS='-g page-faults'\n"
        f"MONITOR_STATE={home}/monitor-$SLURMD_NODENAME\n")
    hook = f"COREWISE_SETTINGS={home}/settings {prefix}/share/corewise/site/slurm-hook"
    cgroup = f"{root.folder}/$SLURMD_NODENAME/slurm/job_$SLURM_JOB_ID"
    scripts = {"Prolog": f"mkdir -p {cgroup} && {hook}", "Epilog": f"rmdir {cgroup}; {hook}",
               "TaskProlog": f"echo $SLURM_TASK_PID >{cgroup}/cgroup.procs"}
    settings = "ProctrackType=proctrack/linuxproc\nPrologFlags=Alloc\n"
    for name, script in scripts.items():
        (home / name).write_text(f"#!/bin/sh\n{script}\n")
        (home / name).chmod(0o755)
        settings += f"{name}={home / name}\n"
    with start_slurm(home, 17100, settings, {}) as running:
        yield running


def finish(cluster, outcome):
    """Gives the id that the job printed, once its epilogs have ended."""
    wait_for(lambda: not cluster.run("squeue -h").stdout, "the epilogs")
    return outcome.stdout.split()[0]


def test_a_job_on_two_nodes_leaves_one_report(cluster, home, program):
    script = f'echo $SLURM_JOB_ID; exec {program("touch")} $((20000 * (1 + SLURM_NODEID)))'
    job = finish(cluster, cluster.run(["srun", "-N2", "sh", "-c", script], status=0))
    folder = home / "reports" / job
    assert sorted(os.listdir(folder)) == ["n1.json", "n2.json"]
    report = cluster.measure("--report", folder, "-O", status=0).csv
    first, second = (report.value("page-faults", f"job{job}", rank=rank) for rank in "01")
    assert 20000 <= first < 40000 <= second < 60000
    assert report.value("page-faults", host="", rank="") == first + second
    assert (folder / "n1.json").stat().st_mode & 0o077 == 0
    assert not list(home.glob("jobs-*/*"))


def test_a_job_that_is_requeued_keeps_the_report_of_its_first_start(cluster, prefix, home, root):
    """Slurm would hold the job back for minutes, so the test sets what slurmd does."""
    def hook(context, **more):
        cluster.run([prefix / "share/corewise/site/slurm-hook"], status=0, env={
            "COREWISE_SETTINGS": home / "settings", "SLURM_SCRIPT_CONTEXT": context,
            "SLURM_JOB_ID": 9000, "SLURM_JOB_UID": NOBODY, "SLURMD_NODENAME": "n2", **more})
    for restarts in 0, 1:
        hook("prolog_slurmd", SLURM_JOB_RESTART_COUNT=restarts)
        hook("epilog_slurmd")
    for folder in "9000", "9000.1":
        assert (home / "reports" / folder / "n2.json").stat().st_uid == NOBODY


def test_a_job_that_asks_for_the_counters_has_them_until_it_ends(cluster, home):
    """The test plays the node's monitor, and sees what it is told."""
    state = home / "monitor-n1"
    state.mkdir()
    for name in "control", "answers":
        os.mkfifo(state / name, 0o600)
        os.chown(state / name, NOBODY, NOBODY)
    os.chown(state, NOBODY, NOBODY)
    answer = 'while read -r line; do echo "$line" >>told; echo ack; done <>control 1<>answers'
    with cluster.inner.start(["sh", "-c", answer], cwd=state) as monitor:
        try:
            script = f"echo $SLURM_JOB_ID; cat {state}/told {home}/jobs-n1/*.yield; true"
            plain = cluster.run(["srun", "-w", "n1", "sh", "-c", script], status=0)
            assert plain.stdout == f"{finish(cluster, plain)}\n"
            asking = cluster.run(["srun", "-w", "n1", "-C", "counters", "sh", "-c", script],
                                 status=0)
            job = finish(cluster, asking)
        finally:
            monitor.kill()
    assert asking.stdout == f"{job}\nyield {job}\nyield {job}\n"
    assert (state / "told").read_text() == f"yield {job}\nreclaim {job}\n"
    stored = json.loads((home / "reports" / job / "n1.json").read_text())
    assert stored["runs"][0]["sections"][0]["rows"][0]["job"] == job
