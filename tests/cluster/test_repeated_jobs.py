"""-r and --versus under real launchers."""

import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["openmpi", "slurm"])
def test_a_repeat_is_a_whole_job(mpi_named, name):
    mpi = mpi_named(name)
    mpi.site.measure("-r", 3, "--warmup", 1, "--prepare", "echo >>prepared", "--mpi", name, "--np",
                     2, "-m", "-g", "page-faults", "--fail-if", "Calls@touch>=2", "-o", "r.json",
                     mpi.program, status=1)
    stored = json.loads(Path("r.json").read_text())
    assert [(run["repeat"], run["rank"]) for run in stored["runs"]] == [
        (repeat, rank) for repeat in range(3) for rank in range(2)]
    assert Path("prepared").read_text() == 4 * "\n" and not list(Path().glob("corewise-job-*"))
    assert mpi.site.measure("--report", "r.json", "-O").csv.value("Calls", "median") == 2
    assert "2 ranks" in mpi.site.measure("--report", "r.json", status=0).stdout


def test_two_programs_as_jobs(mpi_named, program):
    touch = program("touch")
    done = mpi_named("mpich").site.measure(
        "-r", 5, "--mpi", "mpich", "--np", 2, "-g", "page-faults", "--versus", f"{touch} 4000",
        "--fail-if", "page-faults>+3500", "--if-changed", touch, 2000, status=1)
    assert "2 ranks" in done.stderr and "changed)" in done.stderr


def test_a_failing_job_ends_the_repeats_and_is_no_sample(mpi_named):
    script = '[ "$PMI_RANK" = 0 ] || [ "$(wc -l <starts)" -lt 3 ] || exit 7'
    done = mpi_named("mpich").site.measure("-r", 5, "--mpi", "mpich", "--np", 2, "--prepare",
                                           "echo >>starts", "-o", "r.json", "sh", "-c", script)
    assert done.status and "Run 3 ended" in done.stderr
    assert len(json.loads(Path("r.json").read_text())["runs"]) == 4
