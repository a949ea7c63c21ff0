"""Real launchers, in a network namespace that leads nowhere."""

import contextlib
import functools
import os
import subprocess
from types import SimpleNamespace

import pytest

from lab import conda_mpi, mpi
from lab.system import Wrapped, need
from lab.waiting import wait_for

NODES = ["n1", "n2"]

SLURM_CONF = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket={home}/munge.socket
SlurmUser=root
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool-%n
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd-%n.pid
MailProg=/bin/true
SlurmctldPort={port}
{settings}
TaskPlugin=task/affinity
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MpiDefault=pmi2
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port={port_1} CPUs={cpus} Features=counters
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port={port_2} CPUs={cpus}
PartitionName=all Nodes=n1,n2 Default=YES
"""


class Site(Wrapped):
    def __init__(self, inner, wrapper, variables):
        super().__init__(inner, wrapper)
        self.variables = variables

    def having(self, **variables):
        return Site(self.inner, self.wrapper, {**self.variables, **variables})

    def environment(self, changes=None):
        return super().environment({**self.variables, **(changes or {})})


@pytest.fixture(scope="session")
def site(host):
    need("mpirun.openmpi", "mpiexec.hydra", "slurmd", "slurmctld", "munged", "ip")
    if os.geteuid() != 0:
        pytest.skip("needs root, for a network namespace and for slurmd")
    # With 127.0.0.1 alone, getaddrinfo tells Slurm that there is no IPv4.
    set_up = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost"
    # The daemons of Open MPI 5 do not talk over loopback. Both ends of this link are in here.
    set_up += (" && ip link add near type veth peer name far && ip link set near up"
               " && ip link set far up && ip address add 198.51.100.1/24 dev near")
    holder = host.start(["unshare", "--net", "--uts", "sh", "-c", f"{set_up} && echo && exec cat"],
                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with holder:
        assert holder.stdout.readline(), "cannot make a network namespace"
        yield Site(host, ["nsenter", f"--target={holder.pid}", "--net", "--uts"], mpi.ENV)


@pytest.fixture(scope="session")
def unshared(workspace):
    """A folder in whose place node n2 has an empty one of its own."""
    (workspace / "unshared").mkdir()
    return workspace / "unshared"


@contextlib.contextmanager
def running_slurm(host, site, home, port, settings, wrappers):
    """Each node's slurmd starts through its wrapper."""
    (home / "state").mkdir(parents=True)
    (home / "slurm.conf").write_text(SLURM_CONF.format(
        home=home, cpus=os.cpu_count(), settings=settings, port=port, port_1=port + 1,
        port_2=port + 2))
    cluster = Site(host, site.wrapper, {**mpi.ENV, "SLURM_CONF": home / "slurm.conf"})
    cluster.run(["mungekey", f"--keyfile={home}/munge.key"], cwd=home, status=0)
    daemons = []

    def start(name, *command):
        with open(home / f"{name}.log", "w") as log:
            daemons.append(host.start([*site.wrapper, *command], env=cluster.variables, cwd=home,
                                      stdin=subprocess.DEVNULL, stdout=log, stderr=log))

    def all_idle():
        assert all(daemon.poll() is None for daemon in daemons), "".join(
            log.read_text() for log in home.glob("*.log"))
        return cluster.run("sinfo -hN -o %T", cwd=home).stdout.split() == ["idle"] * len(NODES)

    try:
        start("munged", "munged", "--foreground", "--force", f"--socket={home}/munge.socket",
              *(f"--{part}-file={home}/munge.{part}" for part in ["key", "pid", "seed"]))
        wait_for((home / "munge.socket").exists, "munged")
        start("slurmctld", "slurmctld", "-D")
        for node in NODES:
            start(node, *wrappers.get(node, []), "slurmd", "-D", "-N", node)
        wait_for(all_idle, "the nodes")
        yield cluster
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()


@pytest.fixture(scope="session")
def start_slurm(host, site):
    return functools.partial(running_slurm, host, site)


@pytest.fixture(scope="session")
def slurm(start_slurm, workspace, unshared):
    hidden = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', unshared]
    with start_slurm(workspace / "slurm", 17000, "ProctrackType=proctrack/linuxproc",
                     {"n2": hidden}) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def mpi_named(request, site, program):
    """Gives an MPI's launcher, its name for --mpi, a site that has it, and hybrid built for it."""
    @functools.cache
    def named(name):
        if name == "slurm":
            return SimpleNamespace(launcher="srun", kind=name, site=request.getfixturevalue(name),
                                   program=program("mpi/hybrid-mpich"))
        if name not in conda_mpi.PACKAGES:
            launcher = {"openmpi": "mpirun.openmpi", "mpich": "mpiexec.hydra"}[name]
            return SimpleNamespace(launcher=launcher, kind=name, site=site,
                                   program=program(f"mpi/hybrid-{name}"))
        folder = conda_mpi.install(name)
        variables = {"PATH": f"{folder}/bin:{site.environment()['PATH']}"}
        if name == "intelmpi":
            variables.update(I_MPI_ROOT=folder, FI_PROVIDER_PATH=folder / "lib")
        return SimpleNamespace(launcher="mpirun", kind=name.rstrip("5"),
                               site=site.having(**variables),
                               program=conda_mpi.build_hybrid(name, site.prefix))
    return named
