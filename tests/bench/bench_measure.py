"""What measure costs: its own start and end, and the slowing of a program that it counts."""

from pathlib import Path

from bench.harness import Bench
from lab import standin

EVENTS = "task-clock,page-faults"


def vendors_event(bench: Bench) -> None:
    """Both tools see the stand-in's Ice Lake, so that they know the name on any x86 host."""
    title, name = "measure: count a vendor's event", "BACLEARS.ANY"
    cpuinfo = Path("/proc/cpuinfo").read_text()
    if "vendor_id" not in cpuinfo:
        bench.skip(title, "the stand-in PMU needs an x86 machine")
        return
    node = standin.Files(bench.scratch, cpuinfo, "icelake").folder
    inside = [bench.program("lab/enter"), node, "env", f"STANDIN={node}",
              f"LD_PRELOAD={bench.program('lab/standin.so')}", "PERF_CPUID=GenuineIntel-6-6A-6"]
    bench.commands(title, ["measure", "-g", name, "true"], ["perf", "stat", "-e", name, "true"],
                   peer_name="perf stat", at_most=0.5, inside=inside)


def run(bench: Bench) -> None:
    bench.commands("measure: count true", ["measure", "-g", EVENTS, "true"],
                   ["perf", "stat", "-e", EVENTS, "true"], peer_name="perf stat", at_most=0.5)
    vendors_event(bench)
    loop = [bench.program("loop"), 2_000_000_000]
    bench.commands("measure: a CPU-bound program", ["measure", "-C", "N:0", *loop],
                   ["pin", "-c", "N:0", *loop], peer_name="uncounted", at_most=1.01, runs=10)
    bench.obstacle("measure: a CPU-bound program", "starting and reporting take 0.7% of so short a "
                   "program, and on a shared machine its own time moves by more than the rest")
