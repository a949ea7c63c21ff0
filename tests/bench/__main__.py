"""Runs the named benchmarks, or all, and prints one table. Ends with 1 unless all targets hold."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

import lab
from bench.harness import Bench, Comparison
from lab import stage


def figure(value: float, unit: str) -> str:
    return f"{value:.0f} {unit}" if abs(value) >= 100 else f"{value:.3g} {unit}"


def cells(row: Comparison) -> list[str]:
    bounds = [f"{sign} {bound:g}" for sign, bound in [(">=", row.at_least), ("<=", row.at_most)]
              if bound is not None]
    verdict = "MISSED" if not row.met else "met" if bounds else ""
    return [row.name, figure(row.ours, row.unit), row.peer_name, figure(row.peer, row.unit),
            f"{row.ratio:.3g}", ", ".join(bounds), verdict]


def print_table(comparisons: list[Comparison]) -> None:
    lines = [["Benchmark", "Corewise", "Peer", "", "Ratio", "Target", ""], *map(cells, comparisons)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    for line in lines:
        print("  ".join(f"{cell:{side}{width}}"
                        for cell, side, width in zip(line, "<><>><<", widths)).rstrip())


def main(names: list[str]) -> int:
    known = sorted(path.stem.removeprefix("bench_")
                   for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are: {', '.join(known)}")
    # With the drop-in layer on the path, we would be our own peer.
    os.environ["PATH"] = ":".join(folder for folder in os.environ["PATH"].split(":")
                                  if "corewise/compat" not in folder)
    failed = False
    with tempfile.TemporaryDirectory(prefix="corewise-") as scratch:
        bench = Bench(stage.install(lab.BUILD, Path(scratch, "prefix")), Path(scratch))
        for name in names or known:
            print(f"running {name}", file=sys.stderr)
            try:
                importlib.import_module(f"bench.bench_{name}").run(bench)
            except (RuntimeError, OSError) as error:
                bench.skip(name, str(error))
                failed = True
    print_table(bench.comparisons)
    for row in bench.comparisons:
        if not row.met:
            print(f"Missed: {row.name}: {bench.obstacles.get(row.name, 'no cause is known')}")
    for note in bench.left_out:
        print(f"Not measured: {note}")
    return int(failed or not all(row.met for row in bench.comparisons))


sys.exit(main(sys.argv[1:]))
