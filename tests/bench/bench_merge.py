"""Merging ranks with 8 threads and 20 regions each: 4096 in each form, and then 100,000."""

import shutil
from pathlib import Path
from typing import NamedTuple

from bench.harness import Bench
from lab import stored

RANKS, MANY_RANKS, THREADS, REGIONS, RANKS_PER_HOST = 4096, 100_000, 8, 20, 16


def rank_file(bench: Bench, form: str) -> str:
    """As measure itself writes it, so with all that it adds to the counts."""
    count = 7_856_902_947
    rows = [stored.row(f"thread{thread}", 1.234567, cycles=count + thread, instructions=count // 3,
                       scalar=count // 7, packed=count // 5) for thread in range(THREADS)]
    rows.append(stored.row("S0", 1.234567, cas=count // 9))
    regions = [None, *(f"region{number}" for number in range(REGIONS))]
    seed = stored.save(bench.scratch / "seed.json",
                       stored.run([stored.section(rows, region) for region in regions], rank=0,
                                  rank_count=RANKS))
    return bench.output(["measure", "--report", seed, form])


def write_job(folder: Path, text: str, ranks: int) -> None:
    folder.mkdir()
    for rank in range(ranks):
        (folder / f"rank{rank}.json").write_text(text.replace(
            f'"host":"node0","rank":0,"rank_count":{RANKS}',
            f'"host":"node{rank // RANKS_PER_HOST}","rank":{rank},"rank_count":{ranks}'))


class Cost(NamedTuple):
    ms: float
    user_ms: float
    mebibytes: float


def merge(bench: Bench, path: str) -> Cost:
    """The better of two trials."""
    trials = []
    for _ in range(2):
        bench.output(["time", "--format=%e %U %M", "--output=cost", "measure", "--report", path])
        wall, user, memory = map(float, (bench.scratch / "cost").read_text().split())
        trials.append(Cost(1000 * wall, 1000 * user, memory / 1024))
    return min(trials)


def run(bench: Bench) -> None:
    def limit(name: str, memory: float, most: int) -> None:
        bench.figures(f"{name}, memory", memory, most, peer_name="limit", unit="MiB", at_most=1)

    full, dense = rank_file(bench, "--json"), rank_file(bench, "--dense")
    write_job(bench.scratch / "full", full, RANKS)
    write_job(bench.scratch / "eighth", full, RANKS // 8)
    write_job(bench.scratch / "dense", dense, RANKS)
    (parsing,) = bench.medians([[bench.program("results/parse_json"), "eighth/*"]], 1)
    for form in "full", "dense":
        took, _, memory = merge(bench, form)
        # Release 1.0 took 0.6 times as long as jansson, and the target is a third of that.
        bench.figures(f"merge 4096 ranks, {form}", took, 8 * parsing, peer_name="jansson",
                      unit="ms", at_most=0.2)
        limit(f"merge 4096 ranks, {form}", memory, 392)
        shutil.rmtree(bench.scratch / form)

    write_job(bench.scratch / "tenth", dense, MANY_RANKS // 10)
    write_job(bench.scratch / "many", dense, MANY_RANKS)
    tenth, many = merge(bench, "tenth"), merge(bench, "many")
    bench.figures("merge 100,000 ranks", many.ms, tenth.ms, peer_name="10,000 ranks", unit="ms")
    # The page cache may hold the tenth and not the whole, so the wall time has no target.
    bench.figures("merge 100,000 ranks, user time", many.user_ms, tenth.user_ms,
                  peer_name="10,000 ranks", unit="ms", at_most=12)
    limit("merge 100,000 ranks", many.mebibytes, 500)
    bench.output(["measure", "--report", "tenth", "--summary", "-o", "summary.json"])
    bench.figures("merge a summary of 10,000 ranks", merge(bench, "summary.json").ms, tenth.ms,
                  peer_name="their files", unit="ms", at_most=1)
    for folder in "tenth", "many":
        shutil.rmtree(bench.scratch / folder)
