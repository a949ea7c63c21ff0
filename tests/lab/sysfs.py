"""The sysfs files of a made-up node, and a wrapper that shows them to a command as its own."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

# An old hwloc lists the CPUs and nodes in /sys/bus.
ENTER = """mount --bind "$0/cpu" /sys/devices/system/cpu &&
mount --bind "$0/node" /sys/devices/system/node &&
mount --bind "$0/cpu" /sys/bus/cpu/devices &&
mount --bind "$0/node" /sys/bus/node/devices &&
mount --bind "$0/cpuinfo" /proc/cpuinfo && exec "$@" """
FLAGS = " ".join(f"flag{number}" for number in range(170))


def as_list(cpus: Iterable[int]) -> str:
    runs = [[cpu for _, cpu in run]
            for _, run in groupby(enumerate(sorted(cpus)), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


@dataclass
class Node:
    """By default 2 x 64 cores with SMT, 16 L3 caches and 8 NUMA nodes, like two EPYC 7763.

    Each function gives the part that a core lies in, as the kernel's id where it shows one.
    """

    cores: int = 128
    threads: int = 2
    siblings_adjacent: bool = False
    package: Callable[[int], int] = lambda core: core // 64
    package_id: Callable[[int], int] = lambda package: package
    die: Callable[[int], int] | None = None
    numa: Callable[[int], int] = lambda core: core // 16
    l3: Callable[[int], int] | None = lambda core: core // 8
    l2: Callable[[int], int] = lambda core: core
    cluster: Callable[[int], int] | None = None
    distance: Callable[[int, int], int] | None = None
    offline: Sequence[int] = ()
    nodes_without_cpus: Sequence[int] = ()
    nodes_without_memory: Sequence[int] = ()
    initiators: dict[int, list[int]] = field(default_factory=dict)
    written: dict[str, Path] = field(default_factory=dict, init=False)

    @property
    def cpu_count(self) -> int:
        return self.cores * self.threads

    @property
    def online(self) -> list[int]:
        return [cpu for cpu in range(self.cpu_count) if cpu not in self.offline]

    def core_of(self, cpu: int) -> int:
        return cpu // self.threads if self.siblings_adjacent else cpu % self.cores

    def socket_of(self, cpu: int) -> int:
        return self.package(self.core_of(cpu))

    def members(self, part: Callable[[int], int], number: int) -> list[int]:
        return [cpu for cpu in self.online if part(self.core_of(cpu)) == number]

    def as_mask(self, cpus: Iterable[int]) -> str:
        bits = sum(1 << cpu for cpu in cpus)
        return ",".join(f"{bits >> shift & 0xffffffff:08x}"
                        for shift in reversed(range(0, self.cpu_count, 32)))

    def write_files(self, folder: Path, **texts: object) -> None:
        """Equal files are links to one, or a large node would fill a container's /dev/shm."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, value in texts.items():
            text, path = f"{value}\n", folder / name
            if self.written.setdefault(text, path) == path:
                path.write_text(text)
            else:
                os.link(self.written[text], path)

    def write_topology(self, folder: Path, core: int) -> None:
        die, cluster = self.die or self.package, self.cluster or self.l2
        self.write_files(folder, core_id=core, die_id=die(core), cluster_id=cluster(core),
                         physical_package_id=self.package_id(self.package(core)))
        parts: dict[str, Callable[[int], int]] = {
            "thread_siblings": int, "core_cpus": int, "cluster_cpus": cluster, "die_cpus": die,
            "core_siblings": self.package, "package_cpus": self.package}
        for name, part in parts.items():
            cpus = self.members(part, part(core))
            self.write_files(folder, **{name: self.as_mask(cpus), f"{name}_list": as_list(cpus)})

    def write_caches(self, folder: Path, core: int) -> None:
        caches: list[tuple[int, str, int, Callable[[int], int] | None]] = [
            (1, "Data", 32, int), (1, "Instruction", 32, int), (2, "Unified", 512, self.l2),
            (3, "Unified", 32768, self.l3)]
        for index, (level, kind, kibibytes, part) in enumerate(caches):
            if part:
                cpus = self.members(part, part(core))
                self.write_files(folder / f"index{index}", level=level, type=kind, id=part(core),
                                 size=f"{kibibytes}K", ways_of_associativity=8,
                                 coherency_line_size=64,
                                 number_of_sets=2 * kibibytes, physical_line_partition=1,
                                 shared_cpu_map=self.as_mask(cpus), shared_cpu_list=as_list(cpus))

    def write_cpus(self, folder: Path) -> None:
        everything = as_list(range(self.cpu_count))
        self.write_files(folder, online=as_list(self.online), offline=as_list(self.offline),
                         present=everything, possible=everything, kernel_max=8191)
        for cpu in range(self.cpu_count):
            own = folder / f"cpu{cpu}"
            self.write_files(own, online=int(cpu not in self.offline))
            if cpu not in self.offline:
                self.write_topology(own / "topology", self.core_of(cpu))
                self.write_caches(own / "cache", self.core_of(cpu))
                self.write_files(own / "cpufreq", cpuinfo_min_freq=1500000,
                                 cpuinfo_max_freq=3500000,
                                 scaling_cur_freq=2450000, scaling_governor="performance")

    def write_nodes(self, folder: Path) -> None:
        packages = {self.numa(core): self.package(core) for core in range(self.cores)}
        nodes = sorted({*packages, *self.nodes_without_cpus})
        distance = self.distance or (lambda a, b: 12 if packages.get(a) == packages.get(b) else 32)
        self.write_files(folder, online=as_list(nodes), possible=as_list(nodes))
        for node in nodes:
            cpus = self.members(self.numa, node)
            size = 0 if node in self.nodes_without_memory else 64 << 20
            self.write_files(folder / f"node{node}", cpumap=self.as_mask(cpus),
                             cpulist=as_list(cpus),
                             distance=" ".join(str(10 if to == node else distance(node, to))
                                               for to in nodes),
                             meminfo=f"Node {node} MemTotal: {size} kB\n"
                                     f"Node {node} MemFree: {size} kB")
            for initiator in self.initiators.get(node, []):
                self.write_files(folder / f"node{node}/access0/initiators/node{initiator}")

    def write(self, folder: Path) -> None:
        self.written = {}
        self.write_cpus(folder / "cpu")
        self.write_nodes(folder / "node")
        self.write_files(folder, cpuinfo="\n".join(
            f"processor\t: {cpu}\nvendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\n"
            f"model name\t: AMD EPYC 7763 64-Core Processor\nstepping\t: 1\ncpu MHz\t\t: 2450.0\n"
            f"flags\t\t: {FLAGS}\n" for cpu in self.online))

    @contextmanager
    def shown(self) -> Iterator[list[str]]:
        """Gives the words to put before a command, or none where namespaces are forbidden.

        The files lie in memory, as those of sysfs do.
        """
        with tempfile.TemporaryDirectory(prefix="corewise-", dir="/dev/shm") as folder:
            self.write(Path(folder))
            wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", ENTER, folder]
            works = subprocess.run([*wrapper, "true"], capture_output=True).returncode == 0
            yield wrapper if works else []
