"""What --auto costs: for one call beside a marker pair, and for real MPI programs."""

import shutil

import lab
from bench.bench_regions import EVENTS, compare
from bench.harness import Bench
from lab import mpi

INPUTS = lab.SOURCE / "tests/real/inputs"


def compare_job(bench: Bench, name: str, command: list[str]) -> None:
    if not shutil.which(command[0]) or not shutil.which("mpirun.openmpi"):
        bench.skip(f"--auto, {name}", "it needs ./run packages real")
        return
    launcher = ["mpirun.openmpi", "-n", "2"]
    bench.commands(f"--auto, {name}", [*launcher, "measure", "--auto", "-o", "ranks/", *command],
                   [*launcher, *command], peer_name="bare", at_most=1.03, runs=15,
                   env={key: str(value) for key, value in mpi.ENV.items()})


def run(bench: Bench) -> None:
    speed = ["measure", "--auto", "-g", EVENTS, "-o", "auto.json", bench.program("auto/speed")]
    compare(bench, "--auto, an OpenMP region", [*speed, "openmp"], peer_name="a marker pair",
            at_most=1.2)
    compare(bench, "--auto, an MPI call", [*speed, "mpi", bench.program("auto/other-tool.so")],
            peer_name="a marker pair", at_most=1.2)
    melt = (INPUTS / "melt.lmp").read_text()
    (bench.scratch / "melt.lmp").write_text(
        melt.replace("0 4 0 4 0 4", "0 12 0 12 0 12").replace("run 50", "run 700"))
    compare_job(bench, "LAMMPS", ["lmp", "-log", "none", "-in", "melt.lmp"])
    bench.obstacle("--auto, LAMMPS", "on a shared machine the bare job's time moves by more than "
                   "the target, and starting and reporting take about 1% of so short a job")
    (bench.scratch / "hpccinf.txt").write_text(
        (INPUTS / "hpccinf.txt").read_text().replace("64      order", "1500    order"))
    compare_job(bench, "HPCC", ["hpcc"])
    bench.obstacle("--auto, HPCC", "it polls 17 million times, so the target leaves a few "
                   "nanoseconds to intercept and count each call")
