"""What a monitor costs beside perf stat, how that grows, and whether its memory stays flat.

COREWISE_INTERVALS sets the length of the last part; 1000000 takes about 20 minutes.
"""

from __future__ import annotations

import itertools
import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from bench.harness import Bench
from lab import sysfs
from lab.monitor import Cgroup, Monitor
from lab.system import Host

EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"
SECONDS = 20


def cpu_ms(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


@contextmanager
def monitor(bench: Bench, output: str, *arguments: object,
            **options: Any) -> Iterator[Monitor]:
    """Its files lie in memory, as those of the systemd unit do."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, Monitor(
            Host(bench.prefix), "-o", Path(folder, output), *arguments, folder=Path(folder),
            **options) as running:
        yield running


def beside_perf(bench: Bench) -> None:
    """All run side by side, so that they meet the same load. They wake at different moments, or
    each would warm the caches for the next."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))
        perf = stack.enter_context(subprocess.Popen(
            ["perf", "stat", "-a", "-I", "1000", "-e", EVENTS, "-o", f"{folder}/perf.txt"]))
        stack.callback(perf.kill)
        ours = {}
        for suffix in ".prom", ".lp", ".csv":
            time.sleep(0.2)
            started = monitor(bench, f"node{suffix}", "--system", "--kernel", "-g", EVENTS, "-t1s")
            ours[suffix] = stack.enter_context(started).process.pid
        time.sleep(0.2)
        used: dict[int, list[float]] = {pid: [] for pid in [perf.pid, *ours.values()]}
        for _ in range(SECONDS):
            time.sleep(1)
            for pid, times in used.items():
                times.append(cpu_ms(pid))
    each = {pid: median(b - a for a, b in zip(times, times[1:])) for pid, times in used.items()}
    for suffix, pid in ours.items():
        bench.figures(f"monitor: CPU time from the start, {suffix}", used[pid][-1],
                      used[perf.pid][-1], peer_name="perf stat", unit="ms", at_most=1)
        bench.figures(f"monitor: CPU time of an interval, {suffix}", each[pid], each[perf.pid],
                      peer_name="perf stat", unit="ms", at_most=1)
    bench.obstacle("monitor: CPU time of an interval, .prom", "a reader must never see half a "
                   "file, so each interval makes a new one and renames it; perf only appends")


def interval_ms(bench: Bench, root: Cgroup, cpus: int, cgroups: int) -> float:
    """The CPUs are made up, and the events of each are opened on a real one."""
    parent = root.add("growth")
    for number in range(cgroups):
        parent.add(f"slurm/job_{number}")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as node:
        sysfs.Node(cores=cpus // 2).write(Path(node))
        inside = ["unshare", "--mount", "sh", "-c", sysfs.ENTER, node, "env",
                  f"REAL_CPUS={os.cpu_count()}", f"LD_PRELOAD={bench.program('lab/fold_cpus.so')}"]
        with monitor(bench, "node.prom", "--system", "--per-cpu", "--cgroup",
                     f"{parent.path}/slurm/*", "-g", "page-faults", "-t", "250ms",
                     wrapper=inside) as running:
            output = running.log.with_name("node.prom")
            assert len(running.samples(output).select("event_total")) == 1 + cpus + cgroups
            costs = []
            for _ in range(9):
                before = cpu_ms(running.process.pid)
                running.samples(output)
                costs.append(cpu_ms(running.process.pid) - before)
    parent.remove()
    return median(costs)


def growth(bench: Bench, root: Cgroup) -> None:
    """Where the limit on descriptors forbids both at once, each goes as far as it can alone."""
    pairs = resource.getrlimit(resource.RLIMIT_NOFILE)[1] * 9 // 10
    cgroups, cpus = min(100, pairs // 256), min(256, pairs // 1600 * 16)
    if cgroups < 100:
        bench.skip("monitor: 256 CPUs with 100 cgroups", "needs 'ulimit -Hn' of 30000")
    for large, small, factor in ((256, cgroups), (32, cgroups), 8), ((cpus, 100), (cpus, 10), 10):
        bench.figures("monitor: an interval on {} CPUs with {} cgroups".format(*large),
                      interval_ms(bench, root, *large), interval_ms(bench, root, *small),
                      peer_name="{} with {}".format(*small), unit="ms", at_most=1.25 * factor)


def endurance(bench: Bench, root: Cgroup) -> None:
    """Groups take turns in two monitors. One also follows jobs, and yields to each for a moment."""
    wanted = int(os.environ.get("COREWISE_INTERVALS", 40000))
    parent, jobs, streamed = root.add("slurm"), itertools.count(), 0
    common = ["--system", "-g", "page-faults", "-g", "task-clock", "-t", "1ms"]

    def count_intervals(lines: Iterable[bytes]) -> None:
        nonlocal streamed
        for line in lines:
            streamed += line.startswith(b"corewise_runtime_seconds")

    def replacements() -> int:
        """The file is so small that each takes one write."""
        return int(Path(f"/proc/{keeping.process.pid}/io").read_text().split()[7])

    def run_until(intervals: int) -> list[tuple[int, int]]:
        while min(streamed, replacements()) < intervals:
            job = parent.add(f"job_{next(jobs)}")
            streaming.tell("yield job")
            job.remove()
            streaming.tell("reclaim job")
            # Memory follows the most jobs that one interval has had, so each gets at most one.
            seen = streamed
            while streamed < seen + 2:
                time.sleep(0.005)
        time.sleep(0.5)
        return [streaming.footprint(), keeping.footprint()]

    with monitor(bench, "node.prom", *common) as keeping, monitor(
            bench, "/dev/stdout", *common, "--line-protocol", "--cgroup", f"{parent.path}/*",
            stdout=subprocess.PIPE) as streaming:
        threading.Thread(target=count_intervals, args=[streaming.process.stdout]).start()
        early, late = run_until(15000), run_until(wanted)
    for output, then, now in zip([".lp", ".prom"], early, late):
        for index, name, unit, most in (0, "memory", "KiB", 1.1), (1, "descriptors", "", 1):
            bench.figures(f"monitor: {name} after {wanted} intervals, {output}", now[index],
                          then[index], peer_name="after 15000", unit=unit, at_most=most)


def run(bench: Bench) -> None:
    if os.geteuid() != 0:
        bench.skip("monitor", "needs root, to count whole CPUs and to make cgroups")
        return
    root = Cgroup.new()
    try:
        if "COREWISE_INTERVALS" not in os.environ:
            beside_perf(bench)
            growth(bench, root)
        endurance(bench, root)
    finally:
        root.remove()
