"""A real MPI + OpenMP program under Open MPI 4 and 5, MPICH, MVAPICH, Intel MPI and Slurm."""

import json
import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from lab.mpi import WHOLE_JOB, masks

BINDING = {"openmpi": "--bind-to hwthread", "openmpi5": "--bind-to hwthread",
           "mpich": "-bind-to hwthread", "mvapich": "-bind-to hwthread",
           "intelmpi": "-genv I_MPI_PIN_DOMAIN 1", "slurm": "-N 1 --cpu-bind=rank"}


@pytest.fixture(params=BINDING)
def launcher(request, mpi_named):
    """Its own command binds each rank to one CPU, which is not the one that we will ask for."""
    mpi = mpi_named(request.param)
    further = ["--mpi-options", "-N 1 --exclusive"] if mpi.kind == "slurm" else []
    return SimpleNamespace(command=[mpi.launcher, *BINDING[request.param].split()], site=mpi.site,
                           options=["--mpi", mpi.kind, *further], program=mpi.program)


def test_ranks_take_disjoint_shares_in_place_of_the_launchers_binding(launcher, cpus):
    done = launcher.site.run([*launcher.command, "-n", 2, "pin", "-c", f"{cpus[1]},{cpus[0]}",
                              launcher.program], status=0)
    assert masks(done) == {(0, 0): [cpus[1]], (1, 0): [cpus[0]]}
    assert done.stderr.count("divide the CPU list") == 1, done


@pytest.mark.parametrize("tool", [["pin"], ["measure", "-o", "results/"]])
def test_with_no_placement_the_launchers_binding_stands(launcher, tool):
    def bound(*wrapper):
        return masks(
            launcher.site.run([*launcher.command, "-n", 2, *wrapper, launcher.program], status=0))
    assert bound(*tool) == bound()


def test_helper_threads_take_no_workers_cpu(launcher, cpus):
    done = launcher.site.pin(*launcher.options, "--np", 1, "--threads", 2, "-c",
                             f"{cpus[1]},{cpus[0]}", launcher.program, env={"OMP_NUM_THREADS":
                                                                            7}, status=0)
    assert masks(done) == {(0, 0): [cpus[1]], (0, 1): [cpus[0]]}
    assert done.stderr == ""


def test_under_the_launcher_each_rank_leaves_a_file_to_merge(launcher):
    launcher.site.run([
        *launcher.command, "-n", 2, "measure", "-m", "-g", "page-faults", "--threads", 1, "-o",
        "results/", launcher.program
    ], status=0)
    assert sorted(os.listdir("results")) == ["rank0.json", "rank1.json"]
    report = launcher.site.measure("--report", "results", "-O", status=0).csv
    assert report.value("page-faults", region="touch", rank="1") == 2000
    assert report.value("page-faults", region="touch", **WHOLE_JOB) == 3000


def test_the_front_end_places_counts_and_merges(launcher, cpus):
    done = launcher.site.measure(*launcher.options, "--np", 2, "--per-rank", f"{cpus[1]}_{cpus[0]}",
                                 "-m", "-g", "page-faults", "-O", launcher.program, status=0)
    assert masks(done) == {(0, 0): [cpus[1]], (1, 0): [cpus[0]]}
    assert done.csv.value("page-faults", region="touch", **WHOLE_JOB) == 3000
    assert done.csv.value("Calls", region="touch", **WHOLE_JOB) == 2
    assert not list(Path().glob("corewise-job-*"))


@pytest.mark.parametrize("tool", ["pin", "measure"])
def test_arguments_and_variables_arrive_byte_for_byte(launcher, tool):
    words = [
        "a b", "", "--help", "*", ":", "%", "%:", "--mca", "-am", "-n", "$HOME", "'\"", "\udcff\n",
        "--map-by", "x", "--rank-by=y", "--bind-to", "--bind-to", "--runtime-options", "z", "--",
        "--personality", "p", "--prefix", "q", "--app", "r", "--version"
    ]
    done = launcher.site.run([
        tool, *launcher.options, "--np", 1, "--env", "A=x y", "--env", "B", "sh", "-c",
        'printf "[%s]" "$A" "$B" "$@" >arguments', "sh", *words
    ], env={"B": ":"}, status=0)
    assert Path("arguments").read_bytes() == os.fsencode(
        "".join(f"[{word}]" for word in ["x y", ":", *words])), done


def test_a_failed_rank_is_named_and_the_files_are_kept(launcher):
    done = launcher.site.measure(*launcher.options, "--np", 2, "--threads", 1, launcher.program, 1)
    assert done.status != 0 and "rank 1: exit status 43" in done.stderr, done
    (folder,) = Path().glob("corewise-job-*")
    assert json.loads((folder / "rank1.json").read_text())["runs"][0]["exit_status"] == 43


def test_the_dry_run_is_the_command_that_runs(launcher, cpus):
    arguments = [*launcher.options, "--np", 2, "--threads", 1, launcher.program]
    command = shlex.split(launcher.site.pin("--dry-run", *arguments, status=0).stdout)
    assert masks(launcher.site.run(command,
                                   status=0)) == masks(launcher.site.pin(*arguments, status=0))


@pytest.mark.parametrize("name", ["openmpi", "mpich"])
def test_results_of_many_noisy_ranks_come_back_without_a_shared_folder(site, tmp_path, name):
    (tmp_path / "results").mkdir()
    hide = f"unshare --mount sh -c 'mount -t tmpfs none {tmp_path}/results && exec \"$@\"' sh"
    done = site.measure("--mpi", name, "--np", 12, "--mpi-options", hide, "-g", "MEM", "-g", "OS",
                        "-t", "5ms", "-o", "results/", "-q", "sh", "-c",
                        "sleep 0.1; printf 'half a line\\036' >&2", status=0)
    assert len(os.listdir("results")) == 12
    assert done.stderr.startswith("half a line\x1e" * 12 + "\n"), done.stderr[:2000]
    assert "12 ranks on 1 host" in done.stderr


def test_a_killed_front_end_leaves_no_rank_and_no_file(launcher):
    """The ranks hold a named pipe open, so that reading it ends when the last has gone."""
    os.mkfifo("ranks")
    os.mkdir("tmp")
    command = shlex.join(["measure", *launcher.options, "--np", "2", "-g", "page-faults",
                          "sh", "-c", "exec >ranks; echo; exec sleep 200"])
    script = f"""({command} & {{ read first; read second; kill -KILL $!; timeout 100 cat; }} <ranks
                 echo $?) | cat"""
    done = launcher.site.run(script, env={"TMPDIR": Path("tmp").absolute()}, status=0)
    assert done.stdout.split()[-1] == "0"
    assert sorted(os.listdir()) == ["ranks", "tmp"] and os.listdir("tmp") == []


def test_a_rank_killed_as_it_writes_leaves_no_file(launcher, program):
    done = launcher.site.measure(*launcher.options, "--np", 1, "--env",
                                 f"LD_PRELOAD={program('faults/cut_short.so')}", "true")
    assert done.status != 0 and "no rank left a result" in done.stderr, done
    assert not list(Path().glob("corewise-job-*"))


def test_one_adapter_follows_every_mpi(launcher):
    report = launcher.site.measure(*launcher.options, "--np", 2, "--auto", "-O", launcher.program,
                                   status=0).csv
    assert report.value("Calls", region="mpi:MPI_Init_thread", **WHOLE_JOB) == 2
    assert 0 < report.value("Rank load balance [%]", **WHOLE_JOB) <= 100
