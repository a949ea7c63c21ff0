"""Cgroups of a test's own, a measure that keeps running, and readers of what it writes."""

from __future__ import annotations

import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from lab.waiting import PATIENCE, wait_for

T = TypeVar("T")


@dataclass
class Cgroup:
    mount: Path
    path: str

    @staticmethod
    def new() -> Cgroup:
        mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
        found = [m[1] for m in mounts if m[2] == "cgroup" and "perf_event" in m[3].split(",")]
        found += [m[1] for m in mounts if m[2] == "cgroup2"]
        if not found:
            raise OSError("no hierarchy is mounted")
        folder = Path(tempfile.mkdtemp(prefix="corewise-test-", dir=found[0]))
        folder.chmod(0o755)
        return Cgroup(folder.parent, f"/{folder.name}")

    @property
    def folder(self) -> Path:
        return self.mount / self.path[1:]

    def add(self, name: str) -> Cgroup:
        child = Cgroup(self.mount, f"{self.path}/{name}")
        child.folder.mkdir(parents=True)
        return child

    def around(self, *command: object) -> list[object]:
        """The words that run a command in it."""
        return ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', self.folder, *command]

    def remove(self) -> None:
        for folder, _, _ in os.walk(self.folder, topdown=False):
            wait_for(lambda: not Path(folder, "cgroup.procs").read_text(), f"{folder} to empty")
            os.rmdir(folder)


@dataclass
class Sample:
    series: str
    labels: dict[str, str]
    value: float


class Samples:
    """A file in Prometheus' text format."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.types = dict(re.findall(r"^# TYPE (\w+) (\w+)$", text, re.M))
        self.samples = [
            Sample(series, {name: re.sub(r"\\(.)", r"\1", value) for name, value
                            in re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels)}, float(value))
            for series, labels, value in re.findall(r"^(\w+)(\{.*\})? (\S+)$", text, re.M)]

    def select(self, series: str, **labels: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.series == f"corewise_{series}"
                and labels.items() <= sample.labels.items()]

    def value(self, series: str, **labels: str) -> float | None:
        found = self.select(series, **labels)
        assert len(found) <= 1, self.text
        return found[0].value if found else None


class Monitor:
    """A measure without a program, which takes commands. It counts by the time it is made."""

    def __init__(self, host: Any, *arguments: object, wrapper: Sequence[object] = (),
                 folder: Path = Path(), **options: Any) -> None:
        for name in "control", "answers":
            if not (folder / name).exists():
                os.mkfifo(folder / name)
                (folder / name).chmod(0o666)
        self.commands = os.open(folder / "control", os.O_RDWR)
        self.answers = os.open(folder / "answers", os.O_RDWR)
        self.log = folder / "monitor.log"
        with self.log.open("w") as log:
            self.process: subprocess.Popen[bytes] = host.start(
                [*wrapper, "measure", "--control", f"{folder}/control,{folder}/answers",
                 *arguments], stdin=subprocess.DEVNULL, stderr=log, **options)
        self.catch_up()

    def __enter__(self) -> Monitor:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.process.send_signal(signal.SIGKILL if error_type else signal.SIGTERM)
        self.process.wait(PATIENCE)
        os.close(self.commands)
        os.close(self.answers)
        assert error_type or self.process.returncode == 0, self.log.read_text()

    def wait_for(self, condition: Callable[[], T], what: str) -> T:
        def while_alive() -> T:
            assert self.process.poll() is None, self.log.read_text()
            return condition()
        return wait_for(while_alive, what)

    def tell(self, command: str) -> str:
        def answer() -> str:
            is_there = select.select([self.answers], [], [], 1)[0]
            return os.read(self.answers, 64).decode().strip() if is_there else ""
        os.write(self.commands, f"{command}\n".encode())
        return self.wait_for(answer, f"the answer to '{command}'")

    def catch_up(self) -> None:
        """Returns when it knows of all cgroups that were made or removed before."""
        assert self.tell("reclaim nobody") == "ack"

    def samples(self, path: str | Path) -> Samples:
        """The file once it has an interval that ended after this call."""
        def fresh() -> Samples | None:
            found = Samples(Path(path).read_text() if Path(path).exists() else "")
            return found if (found.value("timestamp_seconds") or 0) > now + 0.001 else None
        now = time.time()
        found = self.wait_for(fresh, f"a new {path}")
        assert found
        return found

    def footprint(self) -> tuple[int, int]:
        """Its own resident memory in KiB, and its descriptors of events and cgroups."""
        own = Path(f"/proc/{self.process.pid}")
        memory = re.search(r"RssAnon:\s*(\d+)", (own / "status").read_text())
        assert memory
        # A file that is being replaced has a descriptor for a moment.
        return int(memory[1]), min(len(os.listdir(own / "fd")) for _ in range(50))
