"""What a benchmark uses to compare us with a peer. Each bench_NAME.py has run(bench: Bench)."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, run

Command = Sequence[object]
ROUNDS = 5


@dataclass
class Comparison:
    name: str
    ours: float
    peer: float
    peer_name: str
    unit: str
    at_most: float | None
    at_least: float | None

    @property
    def ratio(self) -> float:
        return self.ours / self.peer

    @property
    def met(self) -> bool:
        return ((self.at_most is None or self.ratio <= self.at_most)
                and (self.at_least is None or self.ratio >= self.at_least))


class Bench:
    """Commands run in a scratch folder, with the staged tools first on PATH."""

    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.prefix, self.scratch = prefix, scratch
        self.comparisons: list[Comparison] = []
        self.left_out: list[str] = []
        self.obstacles: dict[str, str] = {}

    def program(self, name: str) -> str:
        """The path of AREA/NAME from tests/programs; a plain NAME is one of the common ones."""
        return str(self.prefix / "tests/programs" / (name if "/" in name else f"common/{name}"))

    def output(self, command: Command, env: Mapping[str, str] | None = None) -> str:
        """The command's stdout. It must succeed."""
        words = [str(word) for word in command]
        path = f"{self.prefix}/bin:{os.environ['PATH']}"
        done = run(words, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True, cwd=self.scratch,
                   env={**os.environ, "PATH": path, **(env or {})})
        if done.returncode != 0:
            raise RuntimeError(f"{shlex.join(words)} failed:\n{done.stderr}")
        return done.stdout

    def peak_memory(self, command: Command) -> int:
        """The largest resident set of the command or any child that it waited for, in KiB."""
        report = self.scratch / "memory"
        self.output(["time", "--format=%M", f"--output={report}", *command])
        return int(report.read_text())

    def medians(self, commands: Sequence[Command], runs: int = 200,
                env: Mapping[str, str] | None = None, inside: Command = ()) -> list[float]:
        """Wall times in ms. The commands take turns, so that a change of load meets them all.

        `inside` is a wrapper that sets the scene for all of them, and is not timed.
        """
        report = self.scratch / "times.json"
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(min(ROUNDS, runs)):
            self.output([*inside, "hyperfine", "--shell=none", "--warmup=1",
                         f"--runs={max(1, runs // ROUNDS)}", f"--export-json={report}",
                         *(shlex.join(map(str, command)) for command in commands)], env)
            for samples, result in zip(times, json.loads(report.read_text())["results"]):
                samples += result["times"]
        return [1000 * median(samples) for samples in times]

    def commands(self, name: str, ours: Command, peer: Command, *, at_most: float | None = None,
                 peer_name: str = "", runs: int = 200,
                 env: Mapping[str, str] | None = None, inside: Command = ()) -> None:
        """Compares the median wall times of two commands."""
        our_time, peer_time = self.medians([ours, peer], runs, env, inside)
        self.figures(name, our_time, peer_time, peer_name=peer_name or Path(str(peer[0])).name,
                     unit="ms", at_most=at_most)

    def figures(self, name: str, ours: float, peer: float, *, peer_name: str, unit: str,
                at_most: float | None = None, at_least: float | None = None) -> None:
        """Compares two figures of this run. The target, if any, bounds ours / peer."""
        self.comparisons.append(Comparison(name, ours, peer, peer_name, unit, at_most, at_least))

    def obstacle(self, name: str, reason: str) -> None:
        """Says why a comparison's target is out of reach. A miss is still a miss."""
        self.obstacles[name] = reason

    def skip(self, name: str, reason: str) -> None:
        """Notes under the table a comparison that this machine does not allow."""
        self.left_out.append(f"{name}: {reason}")
