"""A start/stop pair beside the floor: two read calls on one group of the same four events."""

from collections.abc import Mapping

from bench.bench_papi import REAL_PAPI
from bench.harness import Bench, Command

EVENTS = "page-faults,task-clock,minor-faults,major-faults"
PAPI_EVENTS = ",".join(f"perf::{name}" for name in EVENTS.upper().split(","))


def compare(bench: Bench, name: str, command: Command, *, peer_name: str = "two reads",
            at_most: float | None = None, env: Mapping[str, str] | None = None,
            runs: int = 1) -> None:
    """Of several runs, the one with the median ratio counts."""
    def once() -> tuple[float, float]:
        times = dict(line.split() for line in bench.output(command, env).splitlines()
                     if line.startswith(("ours ", "peer ")))
        return float(times["ours"]), float(times["peer"])

    pairs = sorted((once() for _ in range(runs)), key=lambda pair: pair[0] / pair[1])
    bench.figures(name, *pairs[runs // 2], peer_name=peer_name, unit="ns", at_most=at_most)


def compare_units(bench: Bench, speed: str) -> None:
    name, group = "markers, with a socket's energy too", f"{EVENTS},power/energy-pkg/"
    try:
        compare(bench, name, ["measure", "-m", "--strict", "-g", group, speed, "one"])
    except RuntimeError:
        bench.skip(name, "this user cannot count energy here")


def compare_real_likwid(bench: Bench, speed: str) -> None:
    name, real = "LIKWID's marker pair", REAL_PAPI.with_name("liblikwid.so.5")
    if not real.exists():
        bench.skip(name, "LIKWID is not installed")
        return
    try:
        compare(bench, name, ["likwid-perfctr", "-C", "N:0", "-g", "BRANCH", "-m",
                              "env", f"LD_PRELOAD={real}", speed, "likwid"])
    except (RuntimeError, KeyError):
        bench.skip(name, "LIKWID cannot reach counters here")


def run(bench: Bench) -> None:
    speed = bench.program("regions/speed")
    marked = ["measure", "-m", "-g", EVENTS, "-o", "regions.json", speed]
    compare(bench, "markers, off", [speed, "off"], peer_name="two empty calls", at_most=1.5)
    compare(bench, "markers, 1 region", [*marked, "one"], at_most=1.1)
    compare(bench, "markers, best of 40 rounds of 5,000", [*marked, "best"], at_most=1.05, runs=15)
    bench.obstacle("markers, best of 40 rounds of 5,000", "either side's best round may fall into "
                   "a moment in which the machine is 5% faster, and the target allows no more")
    compare(bench, "markers, 10,000 regions", [*marked, "many"], at_most=1.1)
    bench.obstacle("markers, 10,000 regions", "their names and records outgrow the core's cache, "
                   "the more so if another virtual machine shares it")
    compare(bench, "markers, 10,000 regions at random", [*marked, "many", 1])
    compare(bench, "markers, one call in 100", [*marked, "sampled"])
    compare(bench, "markers, through liblikwid", [*marked, "likwid"], at_most=1.15)
    for threads in (1, 16):
        compare(bench, f"markers, whole process of {threads}", [*marked, "process", threads],
                at_most=2 * threads)
    compare_units(bench, speed)
    compare_real_likwid(bench, speed)
    try:
        # Test programs would otherwise find our own libpapi first.
        compare(bench, "PAPI's high-level pair", [speed, "papi"],
                env={"PAPI_EVENTS": PAPI_EVENTS, "LD_PRELOAD": str(REAL_PAPI)})
    except RuntimeError:
        bench.skip("PAPI's high-level pair", "PAPI is not installed, or counts nothing here")
