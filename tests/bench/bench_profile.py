"""What a profile costs from the start to the finished report, beside perf at the same rate."""

import shlex

from bench.harness import Bench, Command


def by_perf(command: Command, *options: str) -> Command:
    record = ["perf", "record", "-o", "perf.data", "-q", "-F", "1000", *options, *map(str, command)]
    return ["sh", "-c", f"{shlex.join(record)} && perf report -i perf.data --stdio"]


def run(bench: Bench) -> None:
    bench.commands("profile: true", ["measure", "--profile", "true"], by_perf(["true"]),
                   peer_name="perf record, report", at_most=0.1, runs=2)

    hot = bench.program("profile/hot")
    (trial_ms,) = bench.medians([[hot, "rounds", 1000, 100_000, 300_000]], runs=2)
    loops = round(1000 * 2000 / trial_ms)
    program = [hot, "rounds", loops, 100_000, 300_000]
    bare, functions, stacks = bench.medians(
        [program, ["measure", "--profile", *program], ["measure", "--stacks", *program]], runs=3)
    perf, perf_stacks = bench.medians([by_perf(program), by_perf(program, "--call-graph=dwarf")],
                                      runs=1)
    for name, time, peer, at_most in [("--profile", functions, perf, 1.05),
                                      ("--stacks", stacks, perf_stacks, 1.15)]:
        name = f"profile: a 2 s program, {name}"
        bench.figures(name, time, bare, peer_name="bare", unit="ms", at_most=at_most)
        bench.figures(name, time, peer, peer_name="perf record, report", unit="ms")
    bench.obstacle("profile: a 2 s program, --profile", "it costs about 2%, and on a shared "
                   "machine the median of three bare runs moves by up to 4%")

    memory, disk = [], []
    for ms in 500, 5000:
        memory.append(bench.peak_memory(["measure", "--stacks", "--lines", "-o", "profile.json",
                                         hot, "calls", ms // 4]))
        disk.append((bench.scratch / "profile.json").stat().st_size / 1024)
    bench.figures("profile: memory of a run 10 times as long", memory[1], memory[0],
                  peer_name="the short run", unit="KiB", at_most=1.1)
    # The longer run finds a few more functions that the shorter one happened to miss.
    bench.figures("profile: result of a run 10 times as long", disk[1], disk[0],
                  peer_name="the short run", unit="KiB", at_most=2)
