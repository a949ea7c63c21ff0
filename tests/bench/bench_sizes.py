"""Ten times the input costs about ten times as much, in each respect that has a limit."""

import contextlib
from collections.abc import Callable

from bench.harness import Bench
from cli.faults import sizes


def run(bench: Bench) -> None:
    def marked_regions(count: int) -> sizes.Command:
        return ["measure", "-m", "-g", "page-faults", "-o", "regions.json",
                bench.program("regions/serial"), "many", str(count)]

    usual: dict[Callable[[int], sizes.Command], int] = {
        sizes.machine_cpus: 256, sizes.expression_bytes: 10000, sizes.listed_events: 100,
        sizes.groups: 25, sizes.formula_bytes: 1600, sizes.group_events: 200,
        sizes.group_metrics: 200, sizes.hosts: 1000, marked_regions: 1000,
        sizes.stored_regions: 1000, sizes.stored_threads: 1000, sizes.stored_intervals: 1000,
        sizes.compared_regions: 1000, sizes.regions_as_html: 1000,
    }
    for command, size in usual.items():
        with contextlib.chdir(bench.scratch):
            small, large = command(size), command(10 * size)
        name = f"{10 * size} {command.__name__.replace('_', ' ')}"
        bench.commands(name, large, small, peer_name=str(size), at_most=15, runs=3)
        bench.figures(f"{name}, memory", bench.peak_memory(large), bench.peak_memory(small),
                      peer_name=str(size), unit="KiB", at_most=15)
    bench.obstacle("2000 group events", "each name is compared with the others, so the ratio is "
                   "near the target; a group may have only 2,048 events, which take 0.1 s")
