"""Our reading of a host file, against what the launcher itself does with the same file."""

import shlex
import contextlib
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from lab.mpi import masks

# Stands in for ssh: a host is this machine under another name, with a temporary folder of its own.
REMOTE_SHELL = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
export NAME=$1 TMPDIR=$(mktemp -d -p "$HOME")
shift
exec unshare --uts sh -c "hostname $NAME; $*"
"""
PRINT_HOST = ["sh", "-c", 'echo "${SLURMD_NODENAME:-$(hostname)}"']
FILE_OPTIONS = {"openmpi": ["--hostfile"], "mpich": ["-f"], "mvapich": ["-f"],
                "intelmpi": ["-machinefile"]}

OPEN_MPI_FILES = [
    ("a\na\na\nb\n", 4),
    ("a slots = 2 // two\nb cpu=2\n", 3),
    ("a slots=1\nb max_slots=2\n", None),
    ("a max_slots=4\n", 6),
    ("a slots=1\nb count=1\n", 3),
]
HYDRA_FILES = [
    ("a\na\na\nb\n", 4),
    ("a:3\nb:3\n", 4),
    ("a:2\nb\n", 5),
    ("a\nb\na\n", 2),
    ("a:1\nb:2\n", None),
]
CASES = [*((name, *case) for name in ["openmpi", "openmpi5"] for case in OPEN_MPI_FILES),
         *((name, *case) for name in ["mpich", "intelmpi"] for case in HYDRA_FILES),
         ("mpich", "a:2 binding=user:0,1\nb\n", 3), ("mvapich", *HYDRA_FILES[0])]


def ranks_by_host(outcome):
    return Counter(outcome.stdout.split()) if outcome.status == 0 else "refused"


def with_remote_hosts(site):
    shell = Path("ssh").absolute()
    shell.write_text(REMOTE_SHELL)
    shell.chmod(0o755)
    return site.having(
        OMPI_MCA_plm_rsh_agent=shell, PRTE_MCA_plm_ssh_agent=shell, HYDRA_LAUNCHER="ssh",
        HYDRA_LAUNCHER_EXEC=shell, I_MPI_HYDRA_BOOTSTRAP="ssh", I_MPI_HYDRA_BOOTSTRAP_EXEC=shell,
        OMPI_MCA_rmaps_base_oversubscribe=None, PRTE_MCA_rmaps_default_mapping_policy=None,
        # Binding would fail on a machine with fewer cores than the file has slots.
        OMPI_MCA_hwloc_base_binding_policy="none", PRTE_MCA_hwloc_default_binding_policy="none",
        # Open MPI 4's daemons would all share their topology at one address.
        OMPI_MCA_rtc="^hwloc")


def launch(site, name, command):
    """Open MPI 5 can hang over several hosts on a busy machine, so it gets a second try."""
    if name == "openmpi5":
        with contextlib.suppress(subprocess.TimeoutExpired):
            return site.run(command, timeout=30)
    return site.run(command)


@pytest.mark.parametrize("name, text, count", CASES)
def test_each_host_gets_the_ranks_that_the_launcher_would_give_it(mpi_named, name, text, count):
    mpi = mpi_named(name)
    site = with_remote_hosts(mpi.site)
    Path("hosts").write_text(text)
    theirs = launch(site, name, [mpi.launcher, *FILE_OPTIONS[mpi.kind], "hosts",
                                 *(["-n", count] if count else []), *PRINT_HOST])
    ours = launch(site, name, ["pin", "--mpi", mpi.kind, "--hostfile", "hosts",
                               *(["--np", count] if count else []), *PRINT_HOST])
    assert ranks_by_host(ours) == ranks_by_host(theirs), (ours, theirs)
    assert theirs.status == 0 or "slots" in theirs.stderr and "slots" in ours.stderr, theirs


@pytest.mark.parametrize("text, count", [("n2\nn2\nn1\n", 3), ("n1\nn2\nn1\n", 2),
                                         ("n2*2\nn1\n", 3)])
def test_each_node_gets_the_ranks_that_srun_would_give_it(slurm, text, count):
    Path("hosts").write_text(text)
    allocation = ["salloc", "-N", 2, "--exclusive"]
    theirs = slurm.run([*allocation, "env", "SLURM_HOSTFILE=hosts", "srun", "-n", count,
                        "--distribution=arbitrary", *PRINT_HOST], status=0)
    ours = slurm.run([*allocation, "pin", "--hostfile", "hosts", "--np", count, *PRINT_HOST],
                     status=0)
    assert ranks_by_host(ours) == ranks_by_host(theirs), (ours, theirs)


@pytest.mark.parametrize("name", ["mpich", "intelmpi", "openmpi5"])
def test_ranks_under_two_names_of_this_host_get_different_cpus(mpi_named, cpus, name):
    mpi = mpi_named(name)
    Path("hosts").write_text("localhost\n127.0.0.1\n")
    done = mpi.site.pin("--mpi", mpi.kind, "--hostfile", "hosts", "--threads", 1, "-c",
                        f"{cpus[0]},{cpus[1]}", mpi.program, status=0)
    assert masks(done) == {(0, 0): [cpus[0]], (1, 0): [cpus[1]]}


def test_two_names_that_hydra_is_given_directly_are_warned_of(site, cpus):
    command = f"mpiexec.hydra -hosts localhost,127.0.0.1 -n 2 pin -c {cpus[0]},{cpus[1]} true"
    assert "under another name" in site.run(shlex.split(command), status=0).stderr
