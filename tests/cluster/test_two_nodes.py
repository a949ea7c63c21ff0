"""Jobs on two Slurm nodes."""

import json
import os
import shlex
from pathlib import Path

import pytest

from lab.mpi import WHOLE_JOB, masks


def test_one_merged_table_with_the_right_totals_and_no_shared_folder(slurm, program, unshared,
                                                                     cpus):
    done = slurm.measure("--mpi", "slurm", "--np", 2, "--threads", 2, "--mpi-options", "-N 2", "-m",
                         "-g", "page-faults", "-O", "-o", f"{unshared}/results/",
                         program("mpi/hybrid-mpich"), status=0)
    assert len({tuple(mask) for mask in masks(done).values()}) == 2 and len(masks(done)) == 4
    faults = {host: done.csv.value("page-faults", region="touch", host=host, rank="")
              for host in ["n1", "n2", ""]}
    assert faults == {"n1": 2000, "n2": 4000, "": 6000}
    assert "\x1e" not in done.stderr
    assert sorted(os.listdir(unshared / "results")) == ["rank0.json", "rank1.json"]
    assert "2 ranks on 2 hosts" in slurm.measure("--report", unshared / "results", status=0).stdout


@pytest.mark.parametrize("options, version", [([], 1), (["--dense"], 2)])
def test_kept_files_have_the_full_form_unless_asked(slurm, unshared, options, version):
    done = slurm.measure("--mpi", "slurm", "--np", 2, "--mpi-options", "-N 2", *options, "-o",
                         f"{unshared}/version{version}/", "true", status=0)
    assert "2 ranks on 2 hosts" in done.stderr
    assert [json.loads(path.read_text())["version"]
            for path in (unshared / f"version{version}").iterdir()] == [version] * 2


def test_a_job_reduces_on_each_host_and_then_once_more(slurm, program):
    Path("job").write_text(f"""set -e
        mkdir ranks
        srun -n 4 --ntasks-per-node 2 measure -m -g page-faults --dense -o ranks/%h/ \\
            {program("mpi/hybrid-mpich")}
        srun -n 2 --ntasks-per-node 1 \\
            sh -c 'measure --report ranks/$SLURMD_NODENAME --summary -o summaries/'
        """)
    slurm.run(["salloc", "-N", 2, "--exclusive", "sh", "job"], env={"OMP_NUM_THREADS": 1}, status=0)
    assert len(os.listdir("summaries")) == 2
    merged = slurm.measure("--report", "summaries", "-O", status=0).csv
    assert merged.value("page-faults", region="touch", host="n2", rank="") == 7000
    assert merged.value("page-faults", region="touch", **WHOLE_JOB) == 10000
    assert (slurm.measure("--report", "summaries", status=0).stdout ==
            slurm.measure("--report", "ranks/n1", "ranks/n2", status=0).stdout)


def test_an_allocation_gives_the_launcher_and_the_hosts(slurm, program):
    done = slurm.run([
        "salloc", "-N", 2, "--exclusive", "measure", "--np", 4, "--per-domain", "N:2:1", "-m", "-g",
        "page-faults", "-O",
        program("mpi/hybrid-mpich")
    ], status=0)
    assert done.csv.value("page-faults", region="touch", host="n2", rank="") == 7000
    assert done.csv.value("page-faults", region="touch", **WHOLE_JOB) == 10000


def test_a_hostfile_orders_the_hosts(slurm):
    Path("hosts").write_text("n2 slots=2\nn1:1\n")
    done = slurm.run([
        "salloc", "-N", 2, "--exclusive", "pin", "--hostfile", "hosts", "--threads", 1, "sh", "-c",
        "echo $SLURM_PROCID $SLURMD_NODENAME"
    ], status=0)
    assert sorted(done.stdout.splitlines()) == ["0 n2", "1 n2", "2 n1"]


def test_a_batch_script_is_no_rank(slurm, cpus):
    slurm.run(["sbatch", "--wait", "-N", 1, "-n", 2, "-o", "log", "--wrap",
               f"measure -C {cpus[0]},{cpus[1]} -o one.json nproc"], status=0)
    assert Path("log").read_text().splitlines()[-1] == "2"
    slurm.measure("--report", "one.json", status=0)


def test_the_shell_of_srun_pty_is_no_rank_but_the_tasks_started_from_it_are(slurm, cpus):
    Path("typed").write_text(f"""pin -p -c {cpus[0]},{cpus[1]} >shell-$SLURM_PROCID
        srun --overlap -n 2 --input none -o task-%t pin -q -p -c {cpus[0]},{cpus[1]}
        """)
    # Slurm starts the shell in every task, and gives only the first a terminal.
    shell = ["srun", "-N", "1", "-n", "2", "--cpu-bind=none", "--pty", "sh", "-c",
             '[ "$SLURM_PROCID" != 0 ] || sh typed; true']
    slurm.run(["script", "-qec", shlex.join(shell), "/dev/null"], status=0)
    assert [Path(name).read_text() for name in ["shell-0", "task-0", "task-1"]] == [
        f"{cpus[0]},{cpus[1]}\n", f"{cpus[0]}\n", f"{cpus[1]}\n"]


@pytest.mark.parametrize("options, expected", [
    (["--np", 2], ["n1", "n2"]), (["--hostfile", "hosts"], ["n1", "n2", "n2"])])
def test_intel_mpi_in_an_allocation_lays_its_ranks_out_as_asked(slurm, mpi_named, options,
                                                                expected):
    Path("hosts").write_text("n1:1\nn2:2\n")
    intel = mpi_named("intelmpi").site.variables
    done = slurm.run(["salloc", "-N", 2, "--ntasks-per-node", 2, "pin", "--mpi", "intelmpi",
                      *options, "sh", "-c", "echo $SLURMD_NODENAME"], env=intel, status=0)
    assert sorted(done.stdout.split()) == expected


def test_a_rank_that_is_killed_is_named_as_missing(slurm):
    done = slurm.measure("--mpi", "slurm", "--np", 2, "--mpi-options", "-N 2", "sh", "-c",
                         '[ "$SLURM_PROCID" = 0 ] || kill -KILL $PPID')
    assert done.status != 0 and "rank 1 left no whole result" in done.stderr, done
