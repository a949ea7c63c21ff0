"""topo's start-up beside its peers, and its growth with the size of the machine."""

import shutil

from bench.harness import Bench
from lab import sysfs


def synthetic(sockets: int) -> list[str]:
    return ["topo", "--input", f"package:{sockets} [numa] l3:8 l2:16 l1d:1 core:1 pu:2"]


def run(bench: Bench) -> None:
    bench.commands("topo", ["topo"], ["lscpu"], at_most=1.3)
    with sysfs.Node().shown() as inside:
        if inside:
            bench.commands("topo, 256 CPUs", ["topo"], ["lscpu"], at_most=1, runs=30, inside=inside)
        else:
            bench.skip("topo, 256 CPUs", "needs a mount namespace")
    for peer in ("lstopo-no-graphics", "likwid-topology"):
        if shutil.which(peer):
            bench.commands("topo", ["topo"], [peer], runs=20)
        else:
            bench.skip(f"topo beside {peer}", "it is not installed")
    # Eight times the threads; linear growth gives at most 8, quadratic growth 64.
    bench.commands("topo, 8192 threads", synthetic(32), synthetic(4), peer_name="1024 threads",
                   at_most=16, runs=20)
    bench.obstacle("topo, 8192 threads", "most of the time is hwloc's, in which each object has "
                   "bitmaps as wide as the machine")
