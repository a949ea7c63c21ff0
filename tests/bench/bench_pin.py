"""pin's start-up beside taskset, numactl and likwid-pin, and what placing costs a thread."""

import os
import shutil

from bench.harness import Bench
from lab import sysfs


def on_256_cpus(bench: Bench, cpu: int) -> None:
    """The kernel allows only this host's CPUs there, but pin reads as much as if it allowed all."""
    node = sysfs.Node()
    one_socket = f"S{node.socket_of(cpu)}:0"
    with node.shown() as inside:
        if not inside or cpu >= node.cpu_count:
            bench.skip("pin, 256 CPUs", "needs a mount namespace, and a CPU below 256")
            return
        for words in (["-c", one_socket], ["-c", one_socket, "-m"], ["-c", "N:0"]):
            bench.commands(f"pin {' '.join(words)}, 256 CPUs", ["pin", "-q", *words, "true"],
                           ["taskset", "-c", cpu, "true"], at_most=3, inside=inside)


def run(bench: Bench) -> None:
    cpus = sorted(os.sched_getaffinity(0))
    first = cpus[0]
    taskset = ["taskset", "-c", first, "true"]
    bench.commands("pin -c 0", ["pin", "-c", first, "true"], taskset, at_most=1.5)
    bench.commands("pin -c S0:0", ["pin", "-c", "S0:0", "true"], taskset, at_most=3)
    bench.commands("pin -c 0 -m", ["pin", "-c", first, "-m", "true"],
                   ["numactl", f"--physcpubind={first}", "--localalloc", "true"])
    on_256_cpus(bench, first)
    if shutil.which("likwid-pin"):
        bench.commands("pin -c S0:0", ["pin", "-c", "S0:0", "true"],
                       ["likwid-pin", "-q", "-c", "S0:0", "true"], runs=30)
    if len(cpus) < 2:
        bench.skip("pin, 1000 threads", "needs two CPUs")
        return
    pair = f"{cpus[0]},{cpus[1]}"
    threads = [bench.program("placement/threads"), "pthreads=1000"]
    bench.commands("pin, 1000 threads", ["pin", "-q", "-c", pair, *threads],
                   ["taskset", "-c", pair, *threads], runs=20)
