"""--try and --scaling under real launchers."""

import json
from pathlib import Path

import pytest

from lab.mpi import masks


@pytest.mark.parametrize("name", ["openmpi", "mpich"])
def test_the_best_command_places_the_ranks_as_they_were_measured(mpi_named, cpus, name):
    mpi = mpi_named(name)
    lists = {f"-c {cpus[0]},{cpus[1]}": cpus[:2], f"-c {cpus[1]},{cpus[0]}": cpus[1::-1]}
    mpi.site.measure(*(f"--try={label[3:]}" for label in lists), "-r", 2, "--mpi", name, "--np", 2,
                     "-m", "-g", "page-faults", "-o", "t.json", mpi.program, status=0)
    stored = json.loads(Path("t.json").read_text())
    assert len(stored["runs"]) == 8
    for run in stored["runs"]:
        assert run["placement"]["cpus"] == [lists[run["variant_label"]][run["rank"]]]
    whole, touch = stored["summary"]["rankings"]
    assert touch["region"] == "touch" and [entry["runs"] for entry in whole["placements"]] == [2, 2]
    again = mpi.site.run(stored["summary"]["command"], status=0)
    best = lists[whole["placements"][0]["label"]]
    assert masks(again) == {(rank, 0): [cpu] for rank, cpu in enumerate(best)}


def test_auto_uses_every_node_of_an_allocation(slurm, program, cpus):
    """The saved machine has the same few candidates on any host."""
    allocation = ["salloc", "-N", 2, "--exclusive"]
    slurm.run([*allocation, "measure", "--try", "auto", "-r", 1, "--mpi", "slurm", "--input",
               "pack:1 core:1 pu:2", "-g", "page-faults", "-o", "t.json",
               program("mpi/hybrid-mpich")], status=0)
    stored = json.loads(Path("t.json").read_text())
    hosts = {}
    for run in stored["runs"]:
        hosts.setdefault(run["variant_label"], []).append(run["host"])
    assert hosts == {"--np=2 --per-domain=M:1": ["n1", "n2"],
                     "--np=2 --per-domain=M:1:2": ["n1", "n2"]}
    again = slurm.run([*allocation, "sh", "-c", stored["summary"]["command"]], status=0)
    assert {rank for rank, _ in masks(again)} == {0, 1}


def test_a_sweep_over_ranks(mpi_named, cpus):
    mpi = mpi_named("mpich")
    done = mpi.site.measure("--scaling", "-r", 2, "--mpi", "mpich", "--np", 2, "-m",
                            "-C", f"{cpus[0]},{cpus[1]}",
                            "-g", "page-faults", "-o", "s.json", mpi.program, status=0)
    first, second = f"0 0 {cpus[0]}\n", f"1 0 {cpus[1]}\n"
    assert done.stdout == 2 * (first + first + second)
    assert done.stderr.count("divide the CPU list") <= 1
    curves = json.loads(Path("s.json").read_text())["summary"]["curves"]
    assert [curve["region"] for curve in curves] == [None, "touch"]
    assert [(point["ranks"], point["cpus"]) for point in curves[1]["points"]] == [(1, 1), (2, 2)]
    text = mpi.site.measure("--report", "s.json", status=0).stdout
    assert "\nRanks " in text
    rows = mpi.site.measure("--report", "s.json", "-O", status=0).csv
    assert [row["note"] for row in rows.select(name="Speed-up", region="touch")] == [
        "on 1 rank", "on 2 ranks"]
